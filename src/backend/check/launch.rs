//! One launch, of a kernel as written or of a lowered variant of it.

use zehat_compiler::{ArgumentFact, ArgumentSource, FAULT_RECORD_WORDS, LaunchFacts, Lowered, Plan, Variant};
use zehat_compiler::{PRINT_LOG_WORDS, read_print_log};
use zehat_ir::*;

use super::interpreter::{self, Bound, Output, Rules, Shape};
use crate::{Error, ErrorKind, Result};

pub(super) struct Launch<'a> {
    pub source: &'a Verified,
    pub shape: Shape,
    pub rules: Rules,
    /// One for each parameter of the source.
    pub arguments: Vec<Bound<'a>>,
}

impl Launch<'_> {
    /// What the host knows of each argument. Refuses those that do not suit the parameters.
    pub fn facts(&self) -> Result<Vec<ArgumentFact>> {
        let kernel = self.source;
        let refuse = |what| Error::new(ErrorKind::InvalidArgument, format!("kernel `{}` takes {what}", kernel.name));
        if self.arguments.len() != kernel.params.len() {
            return Err(refuse(format!("{} arguments, not {}", kernel.params.len(), self.arguments.len())));
        }
        let fact = |((_, param), bound): ((_, &ParamInfo), &Bound<'_>)| {
            let storage = match param.kind {
                ParamKind::Memory(memory) => Some(&kernel.memories[memory].storage),
                ParamKind::Scalar { .. } => None,
            };
            let (element, bytes, offset) = match (storage, bound) {
                (None, Bound::Scalar(bits)) => return Ok(ArgumentFact::Scalar(*bits)),
                (Some(Storage::LaunchLocal { element }), Bound::Local { bytes }) => (element, *bytes, 0),
                (Some(Storage::Buffer { element, writable: false }), Bound::Read { bytes, offset }) => {
                    (element, bytes.len(), *offset)
                }
                (Some(Storage::Buffer { element, .. }), Bound::Write { bytes, offset }) => {
                    (element, bytes.len(), *offset)
                }
                _ => return Err(refuse(format!("another kind of argument for `{}`", param.name))),
            };
            Ok(ArgumentFact::Memory { len: bytes as u64 / u64::from(element.bytes), offset: offset as u64 })
        };
        kernel.params.iter().zip(&self.arguments).map(fact).collect()
    }

    /// The variant that a device would run.
    pub fn variant(&self, plan: &Plan) -> Result<Variant> {
        let mut variant = Variant::default();
        let facts = LaunchFacts { global: self.shape.global, local: self.shape.local, arguments: &self.facts()? };
        if !facts.global.contains(&0) {
            plan.choose(&facts, &mut variant);
        }
        Ok(variant)
    }

    pub fn run(self, output: Output<'_>) -> Result<()> {
        self.facts()?;
        let Self { source, shape, rules, arguments } = self;
        interpreter::run(source, shape, arguments, rules, &mut |text, stderr| output(text, stderr))
    }

    /// Runs it as a device would: in whole groups, with the fault that it records as the error.
    pub fn run_lowered(self, lowered: &Lowered, output: Output<'_>) -> Result<()> {
        let facts = self.facts()?;
        let Shape { global, local, .. } = self.shape;
        let mut record = [0u32; FAULT_RECORD_WORDS];
        let mut record_bytes = Some(bytemuck::cast_slice_mut(&mut record));
        let mut log = vec![0u32; if lowered.prints.is_some() { PRINT_LOG_WORDS } else { 1 }];
        let mut log_bytes = Some(bytemuck::cast_slice_mut(&mut log));
        let mut given: Vec<_> = self.arguments.into_iter().map(Some).collect();
        let bind = |source: &ArgumentSource| match *source {
            ArgumentSource::Given(param) | ArgumentSource::Len(param) => match facts[param.index()] {
                ArgumentFact::Scalar(bits) => Bound::Scalar(bits),
                ArgumentFact::Memory { len, .. } if *source == ArgumentSource::Len(param) => Bound::Scalar(len),
                ArgumentFact::Memory { .. } => given[param.index()].take().expect("a memory is given once"),
            },
            ArgumentSource::GlobalSize(axis) => Bound::Scalar(global[axis as usize]),
            ArgumentSource::LocalPerItem(bytes) => {
                Bound::Local { bytes: local.iter().fold(bytes as usize, |all, &side| all * side as usize) }
            }
            ArgumentSource::FaultRecord => Bound::Report(record_bytes.take().expect("there is one record")),
            ArgumentSource::PrintLog => Bound::Report(log_bytes.take().expect("there is one log")),
            ArgumentSource::FaultTag | ArgumentSource::PrintNumber => Bound::Scalar(1),
            ArgumentSource::MayHaveFaulted => Bound::Scalar(0),
        };
        let arguments = lowered.arguments.iter().map(bind).collect();
        let shape = Shape {
            global: [0, 1, 2].map(|axis| global[axis].next_multiple_of(local[axis].max(1).into())),
            local,
            sub_group: lowered.sub_group_size.or(lowered.kernel.attributes.sub_group).unwrap_or(1),
        };
        let rules = Rules { lowered: true, ..self.rules };
        let outcome = interpreter::run(&lowered.kernel, shape, arguments, rules, &mut |_, _| {});
        read_print_log(&log, lowered.prints.as_slice(), output);
        outcome?;
        if record[0] == 0 { Ok(()) } else { Err(lowered.fault(&record).into()) }
    }
}

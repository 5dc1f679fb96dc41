//! Model text on a bare driver, for a plugin whose host owns the memory and the queues.
#![allow(missing_docs)]

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use zehat_compiler::{ArgumentFact, FAULT_RECORD_WORDS, LaunchFacts, Plan, Prints, Variant, read_print_log};
use zehat_ir::{Op, ParamInfo, ParamKind, Storage, Type, any_op};

use super::{Compiled, Compiler, Dump, FaultArguments, GroupRules, Kernels, compile};
use crate::backend::host::print;
use crate::backend::{Argument, CompiledKernel, DeviceInfo, Dispatch, Driver, Parameter, Span};
use crate::runtime::{NdRange, TextKernel, invalid};
use crate::{Error, Result, settings};

/// A driver, and the kernels that it has compiled from text.
pub struct HostedDevice {
    pub driver: Box<dyn Driver>,
    pub info: DeviceInfo,
    kernels: Kernels,
}

pub struct HostedKernel {
    plan: Arc<Plan>,
    /// For each parameter, whether it is a buffer with atomics on it, which the device cannot do in host memory.
    avoids_host_memory: Vec<bool>,
    prints: bool,
    state: Mutex<State>,
}

struct State {
    rules: GroupRules,
    facts: Vec<ArgumentFact>,
    variant: Variant,
    variants: HashMap<Variant, Arc<Compiled>>,
}

impl HostedDevice {
    pub fn new(driver: Box<dyn Driver>, info: DeviceInfo) -> Result<Self> {
        Ok(Self { driver, info, kernels: Kernels::new(settings::path("ZEHAT_DUMP").map(Dump::new).transpose()?) })
    }

    /// Also gives the variant that has every check, so that a kernel which the device cannot run fails here.
    pub fn compile(&self, kernel: &TextKernel) -> Result<(HostedKernel, CompiledKernel)> {
        let plan = kernel.0.plan.clone();
        let (source, compiled) = (plan.source(), self.variant(&plan, &Variant::default())?);
        let has_atomics = |(_, param): (_, &ParamInfo)| {
            let mut on_it =
                |op: &Op| matches!(op, Op::Atomic { access, .. } if param.kind == ParamKind::Memory(access.memory));
            !self.info.host_atomics && any_op(&source.body, &mut on_it)
        };
        let (avoids_host_memory, general) = (source.params.iter().map(has_atomics).collect(), compiled.kernel);
        let general = CompiledKernel { max_group_size: compiled.max_group_size, ..general };
        let (rules, variants) = (GroupRules::of(&plan, &self.info), HashMap::from([(Variant::default(), compiled)]));
        let state = Mutex::new(State { rules, facts: Vec::new(), variant: Variant::default(), variants });
        let prints = any_op(&source.body, &mut |op| matches!(op, Op::Print { .. }));
        Ok((HostedKernel { plan, avoids_host_memory, prints, state }, general))
    }

    fn variant(&self, plan: &Plan, variant: &Variant) -> Result<Arc<Compiled>> {
        let (device, driver, dump) = (&self.info, &*self.driver, self.kernels.dump.as_ref());
        // The drivers of plugins build for large buffers by themselves, when a launch has one.
        Ok(self.kernels.keep(Compiler { device, driver, dump, large_buffers: false }.lowered(plan, variant)?))
    }

    /// The error in a fault record, if there is one.
    pub fn fault(&self, record: &[u32; FAULT_RECORD_WORDS]) -> Option<Error> {
        self.kernels.fault(record)
    }
}

/// Writes the text of a print log to the host's output.
pub fn write_print_log(log: &[u32], dispatches: &[Arc<Prints>]) {
    read_print_log(log, dispatches, &mut print);
}

impl HostedKernel {
    pub fn prints(&self) -> bool {
        self.prints
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        compile::parameters(self.plan.source())
    }

    pub fn avoids_host_memory(&self, parameter: usize) -> bool {
        self.avoids_host_memory[parameter]
    }

    /// The launch of the best variant over a range that is not empty, with its arguments in `lowered`.
    ///
    /// `given` fits [`Self::parameters`]. `may_have_faulted` tells whether a launch may have written `record` since it
    /// was zeroed, and is set if this one can. A kernel that [prints](Self::prints) needs a `log`, and joins its dispatches.
    pub fn dispatch<'a>(
        &self,
        device: &HostedDevice,
        range: &NdRange,
        given: &mut [Argument],
        (record, may_have_faulted): (Span, &mut bool),
        log: Option<(Span, &mut Vec<Arc<Prints>>)>,
        lowered: &'a mut Vec<Argument>,
    ) -> Result<Dispatch<'a>> {
        let (name, State { rules, facts, variant, variants }) = (&self.plan.source().name, &mut *self.state.lock());
        self.gather_facts(given, facts)?;
        let (groups, compiled) = loop {
            let groups = rules.fit(name, range, &device.info)?;
            self.plan.choose(&LaunchFacts { global: groups.global, local: groups.size, arguments: facts }, variant);
            if !rules.specialises(&groups) {
                variant.forget_group_size();
            }
            if !variants.contains_key(variant) {
                variants.insert(variant.clone(), device.variant(&self.plan, variant)?);
            }
            let compiled = &variants[&*variant];
            if compiled.suits(&groups) {
                break (groups, compiled);
            }
            *rules = rules.tightened(name, &groups, compiled)?;
        };
        compiled.require_local_room(name, &groups, given, &device.info)?;

        let prints = log.zip(compiled.prints()).map(|((log, dispatches), prints)| {
            dispatches.push(prints.clone());
            (log, dispatches.len() as u32)
        });
        let faults = FaultArguments { record, may_have_faulted: *may_have_faulted, prints };
        compiled.lower_arguments((given, facts), &groups, faults, lowered);
        *may_have_faulted |= compiled.may_fault;
        Ok(Dispatch::new(compiled.kernel.handle, lowered, groups.size, groups.count))
    }

    /// Also refuses what Rust's types rule out: parts of elements, misalignment and aliasing.
    fn gather_facts(&self, given: &mut [Argument], facts: &mut Vec<ArgumentFact>) -> Result<()> {
        let source = self.plan.source();
        facts.clear();
        for (param, info) in source.params.iter() {
            let (position, name) = (param.index(), &info.name);
            let (memory, span, bytes) = match (info.kind, &mut given[position]) {
                (ParamKind::Scalar { ty, .. }, Argument::Scalar(bits)) => {
                    *bits = if ty == Type::Bool { (*bits != 0).into() } else { *bits & ty.mask() };
                    facts.push(ArgumentFact::Scalar(*bits));
                    continue;
                }
                (ParamKind::Memory(memory), Argument::Buffer(span)) => (memory, Some(*span), span.bytes),
                (ParamKind::Memory(memory), Argument::Local(bytes)) => (memory, None, *bytes),
                _ => unreachable!("the arguments fit the parameters"),
            };
            let storage = &source.memories[memory].storage;
            let (Storage::Buffer { element, .. } | Storage::LaunchLocal { element }) = storage else {
                unreachable!("no other memory is a parameter")
            };
            let (size, offset) = (element.bytes as usize, span.map_or(0, |span| span.offset));
            let align = element.ty.map_or(1 << size.trailing_zeros().min(3), |ty| ty.bytes() as usize);
            if bytes % size != 0 || offset % align != 0 {
                return Err(invalid(format!(
                    "`{name}` is given {bytes} bytes at {offset}; give whole elements of {size} bytes, at a multiple of \
                     {align}"
                )));
            }
            if let (Some(span), Storage::Buffer { writable: true, .. }) = (span, storage) {
                let overlaps = |(other, argument): (usize, &Argument)| {
                    other != position && matches!(argument, Argument::Buffer(other) if span.overlaps(other))
                };
                if let Some(other) = given.iter().enumerate().position(overlaps) {
                    let message =
                        format!("`{name}` is writable and overlaps argument {other}; give it bytes of its own");
                    return Err(invalid(message));
                }
            }
            facts.push(ArgumentFact::Memory { len: (bytes / size) as u64, offset: offset as u64 });
        }
        Ok(())
    }
}

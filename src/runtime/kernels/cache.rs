//! The kernels of one accelerator, and their compiled variants.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering, fence};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use zehat_compiler::{FAULT_RECORD_WORDS, IndirectSizes, Plan, Variant};
use zehat_ir::{Op, Param, ParamKind, Storage, any_op};

use super::retired::Retired;
use super::{Compiled, Compiler, Dump, GroupRules};
use crate::backend::host::refused;
use crate::backend::registry::Role;
use crate::backend::slots::Slots;
use crate::backend::{Format, Parameter};
use crate::front::resolve::Definition;
use crate::runtime::Device;
use crate::runtime::launch::{ForeignProgram, Origin};
use crate::runtime::queue::Engine;
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Type(TypeId),
    Id(u64),
}

impl Key {
    #[inline]
    pub(super) fn of(origin: &Origin) -> Self {
        match origin {
            Origin::Rust(definition) | Origin::PanelProduct(definition) => Self::Type(definition.id()),
            Origin::Text(model) => Self::Id(model.id),
            Origin::Foreign(program) => Self::Id(program.id),
        }
    }
}

pub(super) enum Code {
    Model(Arc<Plan>),
    Foreign(Weak<ForeignProgram>),
}

const LAUNCHED: &str = "a launch holds its program";

/// A kernel as written, with what a dispatch needs to know of it.
pub(super) struct Kernel {
    pub(super) name: Arc<str>,
    pub(super) code: Code,
    /// See [`Origin::owner`].
    owner: Option<Weak<dyn Send + Sync>>,
    multiplies_panels: bool,
    pub(super) rules: GroupRules,
    pub(super) parameters: usize,
    /// The position and the element size of each local memory that a launch sizes.
    pub(super) locals: Vec<(usize, u32)>,
    /// Which of its buffers, counted among themselves, it uses atomics on, if those cannot be in host memory.
    pub(super) atomic_buffers: Vec<usize>,
    /// By variant, and by whether a buffer may be over 4 GiB.
    variants: Mutex<HashMap<(Variant, bool), Arc<Compiled>>>,
    twins: Mutex<HashMap<Twin, Arc<Kernel>>>,
}

/// How a kernel differs from the one that was written.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Twin {
    pub(super) sizes: Option<IndirectSizes>,
    /// As a recording needs for its variables.
    pub(super) scalars_in_memory: Vec<Param>,
}

impl Kernel {
    fn new(code: Code, device: &Device) -> Self {
        let (mut locals, mut atomic_buffers) = (Vec::new(), Vec::new());
        let (name, rules, parameters) = match &code {
            Code::Model(plan) => {
                let (source, mut buffers) = (plan.source(), 0);
                for (param, info) in source.params.iter() {
                    let ParamKind::Memory(memory) = info.kind else { continue };
                    if let Storage::LaunchLocal { element } = source.memories[memory].storage {
                        locals.push((param.index(), element.bytes));
                        continue;
                    }
                    let mut is_atomic = |op: &Op| matches!(op, Op::Atomic { access, .. } if access.memory == memory);
                    if !device.host_atomics && any_op(&source.body, &mut is_atomic) {
                        atomic_buffers.push(buffers);
                    }
                    buffers += 1;
                }
                (source.name.as_str().into(), GroupRules::of(plan, device), source.params.len())
            }
            Code::Foreign(program) => {
                let program = program.upgrade().expect(LAUNCHED);
                let parameters = program.parameters();
                let positions = parameters.iter().enumerate();
                locals.extend(
                    positions.filter(|(_, kind)| **kind == Parameter::Local).map(|(position, _)| (position, 1)),
                );
                (program.entry.as_str().into(), GroupRules::new(program.local(), true, device), parameters.len())
            }
        };
        let (owner, multiplies_panels, variants, twins) = Default::default();
        Self { name, code, owner, multiplies_panels, rules, parameters, locals, atomic_buffers, variants, twins }
    }

    /// Whether nothing can launch it any more.
    pub(super) fn is_dropped(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.strong_count() == 0)
    }

    fn take_variants(&self) -> Vec<Arc<Compiled>> {
        let mut all = Vec::from_iter(self.variants.lock().drain().map(|(_, compiled)| compiled));
        all.extend(self.twins.lock().drain().flat_map(|(_, twin)| twin.take_variants()));
        all
    }

    pub(super) fn twin(&self, twin: Twin, device: &Device) -> Result<Arc<Self>> {
        let Code::Model(plan) = &self.code else {
            let why = match twin.sizes {
                Some(_) => "came as SPIR-V, so its range cannot be indirect; give it the size as an argument to test",
                None => "cannot read a `Variable` at each replay; pass the value in a buffer",
            };
            return Err(Error::new(ErrorKind::Unsupported, format!("kernel `{}` {why}", self.name)));
        };
        let mut twins = self.twins.lock();
        if let Some(known) = twins.get(&twin) {
            return Ok(known.clone());
        }
        let indirect = twin.sizes.map(|sizes| plan.with_indirect_sizes(sizes)).transpose().map_err(refused)?;
        let plan = indirect.as_ref().unwrap_or(plan).with_scalars_in_memory(&twin.scalars_in_memory);
        // The claims on the sizes and the variables follow all the others.
        let kernel =
            Self { atomic_buffers: self.atomic_buffers.clone(), ..Self::new(Code::Model(Arc::new(plan)), device) };
        Ok(twins.entry(twin).or_insert(Arc::new(kernel)).clone())
    }
}

pub(in crate::runtime) struct Kernels {
    pub(super) dump: Option<Dump>,
    known: Mutex<HashMap<Key, Arc<Kernel>>>,
    /// A kernel's tag is one more than its place.
    compiled: Mutex<Slots<Arc<Compiled>>>,
    compilations: AtomicU64,
    retired: Retired,
}

impl Kernels {
    pub(in crate::runtime) fn new(dump: Option<Dump>) -> Self {
        let (known, compiled, compilations, retired) = Default::default();
        Self { dump, known, compiled, compilations, retired }
    }

    /// Frees what was compiled for kernels that have been dropped. Without `wait`, what may be running stays for now.
    pub(in crate::runtime) fn free_dropped(&self, engine: &Engine, wait: bool) -> Result<()> {
        let dropped = Vec::from_iter(self.known.lock().extract_if(|_, kernel| kernel.is_dropped()));
        // Whoever dropped the last owner had queued its launches before.
        fence(Ordering::Acquire);
        self.retired.add(dropped.iter().flat_map(|(_, kernel)| kernel.take_variants()).collect(), engine);
        if wait {
            self.retired.wait(engine)?;
        }
        for compiled in self.retired.take_idle(engine) {
            self.compiled.lock().remove(compiled.tag as usize - 1);
            // SAFETY: launches and recordings are owners, so there are none, and what they queued has finished.
            unsafe { engine.release_kernel(compiled.kernel.handle) };
        }
        Ok(())
    }

    pub(super) fn kernel(&self, origin: &Origin, engine: &Engine) -> Result<Arc<Kernel>> {
        let key = Key::of(origin);
        if let Some(kernel) = self.known.lock().get(&key) {
            return Ok(kernel.clone());
        }
        self.free_dropped(engine, false)?;
        let code = match origin {
            Origin::Rust(definition) | Origin::PanelProduct(definition) => Code::Model(plan_of(*definition)?),
            Origin::Text(model) => Code::Model(model.plan.clone()),
            Origin::Foreign(program) => Code::Foreign(Arc::downgrade(program)),
        };
        // The checker runs such a kernel, to show where it diverges.
        if let (Code::Model(plan), false) = (&code, engine.device.role() == Role::Checker) {
            plan.require_uniform().map_err(|refusal| self.compiler(engine, false).refused(refusal))?;
        }
        let owner = origin.owner().as_ref().map(Arc::downgrade);
        let multiplies_panels = matches!(origin, Origin::PanelProduct(_));
        let kernel = Arc::new(Kernel { owner, multiplies_panels, ..Kernel::new(code, &engine.device) });
        Ok(self.known.lock().entry(key).or_insert(kernel).clone())
    }

    pub(super) fn variant(
        &self,
        kernel: &Kernel,
        variant: &Variant,
        large: bool,
        engine: &Engine,
    ) -> Result<Arc<Compiled>> {
        // The lock is held while compiling, so that threads which want the same variant compile it once.
        let (mut variants, key) = (kernel.variants.lock(), (variant.clone(), large));
        let mut twin = key.clone();
        twin.0.follows_no_fault ^= true;
        let shared = variants.get(&twin).filter(|compiled| compiled.is_the_same_after_faults());
        if let Some(compiled) = variants.get(&key).or(shared) {
            return Ok(compiled.clone());
        }
        let compiler = self.compiler(engine, large);
        let compiled = engine.watch(match &kernel.code {
            Code::Model(plan) if engine.device.format() == Format::Host => {
                compiler.on_host(plan, kernel.multiplies_panels)
            }
            Code::Model(plan) => compiler.lowered(plan, variant),
            Code::Foreign(program) => compiler.foreign(&program.upgrade().expect(LAUNCHED)),
        })?;
        let compiled = self.keep(compiled);
        variants.insert(key, compiled.clone());
        Ok(compiled)
    }

    /// Gives a kernel its tag.
    pub(super) fn keep(&self, mut compiled: Compiled) -> Arc<Compiled> {
        self.compilations.fetch_add(1, Ordering::Relaxed);
        let tagged = |place| {
            compiled.tag = place as u32 + 1;
            Arc::new(compiled)
        };
        self.compiled.lock().insert(tagged).1.clone()
    }

    fn compiler<'a>(&'a self, engine: &'a Engine, large_buffers: bool) -> Compiler<'a> {
        Compiler { device: &engine.device, driver: engine.driver(), dump: self.dump.as_ref(), large_buffers }
    }

    pub(in crate::runtime) fn matrix_engine_works(&self, engine: &Engine) -> Result<bool> {
        engine.watch(self.compiler(engine, false).matrix_engine_works())
    }

    pub(in crate::runtime) fn compilations(&self) -> u64 {
        self.compilations.load(Ordering::Relaxed)
    }

    /// The error in a fault record, if there is one.
    pub(in crate::runtime) fn fault(&self, record: &[u32; FAULT_RECORD_WORDS]) -> Option<Error> {
        let index = record[0].checked_sub(1)?;
        let compiled = self.compiled.lock().get(index as usize).cloned();
        Some(match compiled.as_ref().and_then(|compiled| compiled.lowered.as_ref()) {
            Some(lowered) => lowered.fault(record).into(),
            None => Error::new(
                ErrorKind::Driver,
                "the device's fault record is damaged; look for an unchecked access with ZEHAT_DEVICE=check",
            ),
        })
    }
}

/// Records and analyses a Rust kernel, once in the process.
fn plan_of(definition: Definition) -> Result<Arc<Plan>> {
    type Slot = Arc<OnceLock<Result<Arc<Plan>>>>;
    static PLANS: Mutex<BTreeMap<TypeId, Slot>> = Mutex::new(BTreeMap::new());
    let slot = PLANS.lock().entry(definition.id()).or_default().clone();
    slot.get_or_init(|| Ok(Arc::new(Plan::new(definition.model()?)))).clone()
}

//! Builds OpenCL C with `ocloc` for the rig's family, and runs it.

#[path = "../../../../tests/support/rig.rs"]
mod rig;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use bytemuck::Pod;
use xe_sim::{Argument, Counts, Family, Launch, Memory, Module, Settings, Stop};

pub fn family() -> Family {
    rig::target().trim_start_matches("sim-").parse().unwrap()
}

/// `ocloc`'s name for a product of the family.
fn product(family: Family) -> &'static str {
    match family {
        Family::Dg2 => "acm-g10",
        Family::Mtl => "mtl-h",
        Family::Pvc => "pvc",
        Family::Bmg => "bmg-g21",
        Family::Lnl => "lnl-m",
        Family::Ptl => "ptl-h",
    }
}

/// The narrowest sub-group, which is also the width of the matrix engine.
pub fn narrowest() -> usize {
    if matches!(family(), Family::Dg2 | Family::Mtl) { 8 } else { 16 }
}

fn ocloc(family: Family, folder: &Path, arguments: &[&str]) {
    let mut command = rig::tool("ocloc");
    rig::run(command.current_dir(folder).args(arguments).args(["-q", "-device", product(family)]), rig::TIME_LIMIT)
        .assert_success();
}

/// A folder with `module.bin`. With `XE_SIM_TEST_BINARIES` the folders are kept there, and built only once.
fn built(family: Family, source: &str) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    // The legs of two families may run at once.
    (rig::target(), source).hash(&mut hasher);
    let kept = env::var_os("XE_SIM_TEST_BINARIES");
    let root = kept.as_ref().map_or(Path::new(env!("CARGO_TARGET_TMPDIR")), Path::new);
    let folder = root.join(format!("xe-sim-{}-{:x}", product(family), hasher.finish()));
    if kept.is_none() || !folder.join("module.bin").exists() {
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("module.cl"), source).unwrap();
        let options = format!("-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt -DNARROWEST={}", narrowest());
        ocloc(family, &folder, &["compile", "-file", "module.cl", "-options", &options, "-output_no_suffix"]);
    }
    folder
}

/// A module's binary. The tests of one process share each source, so that it is built once.
pub struct Binary {
    folder: PathBuf,
    pub bytes: Vec<u8>,
}

impl Binary {
    pub fn new(source: &str) -> Self {
        Self::for_family(family(), source)
    }

    pub fn for_family(family: Family, source: &str) -> Self {
        let folder = built(family, source);
        Self { bytes: fs::read(folder.join("module.bin")).unwrap(), folder }
    }

    /// The instructions of a kernel, as `ocloc` prints them.
    pub fn disassembly(&self, kernel: &str) -> Vec<String> {
        ocloc(family(), &self.folder, &["disasm", "-file", "module.bin", "-dump", kernel]);
        let text = fs::read_to_string(self.folder.join(kernel).join(format!(".text.{kernel}.asm"))).unwrap();
        text.lines().filter(|line| !line.trim().is_empty() && !line.ends_with(':')).map(str::to_owned).collect()
    }
}

pub struct Gpu {
    pub memory: Memory,
    pub settings: Settings,
    module: Module,
}

impl Gpu {
    pub fn new(binary: &[u8]) -> Self {
        Self::of(family(), binary)
    }

    pub fn of(family: Family, binary: &[u8]) -> Self {
        let mut memory = Memory::default();
        let module = Module::load(binary, family, &mut memory).unwrap();
        Self { memory, settings: Settings { instruction_limit: 20_000_000, ..Settings::default() }, module }
    }

    pub fn buffer<T: Pod>(&mut self, values: &[T]) -> u64 {
        let address = self.memory.allocate(size_of_val(values));
        self.memory.bytes(address, size_of_val(values)).unwrap().copy_from_slice(bytemuck::cast_slice(values));
        address
    }

    pub fn read<T: Pod>(&mut self, address: u64, count: usize) -> Vec<T> {
        bytemuck::pod_collect_to_vec(self.memory.bytes(address, count * size_of::<T>()).unwrap())
    }

    /// Groups along x. Each argument is an address, or an integer of any size.
    pub fn launch(&self, kernel: &str, groups: usize, group_size: usize, arguments: &[u64]) -> Launch {
        Launch {
            kernel: self.module.kernel(kernel).unwrap(),
            arguments: arguments.iter().map(|value| Some(Argument::Bytes(value.to_le_bytes().into()))).collect(),
            groups: [groups as u32, 1, 1],
            group_size: [group_size as u32, 1, 1],
            offset: [0; 3],
        }
    }

    pub fn try_run(&mut self, launch: &Launch) -> Result<Counts, Stop> {
        launch.run(&mut self.memory, self.settings)
    }

    #[track_caller]
    pub fn run(&mut self, kernel: &str, groups: usize, group_size: usize, arguments: &[u64]) -> Counts {
        match self.try_run(&self.launch(kernel, groups, group_size, arguments)) {
            Ok(counts) => counts,
            Err(stop) => panic!("{stop}"),
        }
    }
}

pub fn random_words(count: usize, seed: u64) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.u32(..)).collect()
}

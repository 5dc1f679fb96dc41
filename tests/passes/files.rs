//! The kernels whose lowered forms `zehat-compiler` records mean the same in those forms.

#[path = "../../crates/zehat-compiler/tests/files/case.rs"]
mod case;

use std::path::Path;

use zehat::backend::interpret::{Given, Run};
use zehat::model::passes::Plan;
use zehat::model::{Constant, ParamKind, Type};

/// It counts up from zero, modulo five.
fn buffer(ty: Type, len: u64) -> Given {
    let bytes =
        |at| Constant::from_int(ty, i128::from(at % 5)).bits().to_le_bytes().into_iter().take(ty.bytes() as usize);
    Given::Buffer { bytes: (0..len).flat_map(bytes).collect(), offset: 0 }
}

#[test]
fn recorded_kernels_keep_their_meaning() {
    for case in case::cases(&Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/zehat-compiler/tests/files/passes")) {
        let Some(case::Launch { global, local, arguments }) = case.launch() else { continue };
        let plan = Plan::new(case.kernel());
        let kernel = plan.source();
        let given = kernel.params.iter().zip(arguments).map(|((_, param), number)| match param.kind {
            ParamKind::Scalar { .. } => Given::Scalar(number),
            ParamKind::Memory(memory) => buffer(kernel.memories[memory].storage.scalar_type().unwrap(), number),
        });
        let run = Run::new(global, local, given.collect());
        for (name, target) in case.targets() {
            println!("{} for {name}", case.path.display());
            crate::agree(&plan, &run, &target).unwrap();
        }
    }
}

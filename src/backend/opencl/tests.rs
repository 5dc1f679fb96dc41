//! The driver contract, with OpenCL C written by hand.

use std::time::Duration;

use super::OpenClBackend;
use crate::ErrorKind;
use crate::backend::*;

const SOURCE: &str = "
    kernel void add(global uchar *bytes, ulong offset, uchar amount, local uchar *unused) {
        bytes[offset + get_global_id(0)] += amount;
    }";
const PARAMETERS: [Parameter; 3] = [Parameter::Buffer, Parameter::Scalar(1), Parameter::Local];

fn compile(driver: &dyn Driver, source: &str, parameters: &[Parameter]) -> crate::Result<CompiledKernel> {
    let (fast_math, large_registers, large_buffers, code) = (false, false, false, source.as_bytes());
    let (format, entry) = (Format::OpenClC, "add");
    driver.compile(&Program { format, code, entry, parameters, fast_math, large_registers, large_buffers, host: None })
}

fn commands_run_in_order_on_parts_of_allocations_and_across_queues() {
    let driver = OpenClBackend::new().open(0).unwrap();
    let kernel = compile(&*driver, SOURCE, &PARAMETERS).unwrap().handle();
    let [input, output] = [(); 2].map(|()| driver.allocate(16, MemoryKind::Host).unwrap());
    let device = driver.allocate(16, MemoryKind::Device).unwrap();
    let span = |memory: Allocation, offset, bytes| Span::new(memory.handle(), offset, bytes);
    let arguments =
        |offset, amount| [Argument::Buffer(span(device, offset, 2)), Argument::Scalar(amount), Argument::Local(0)];
    let (first, second) = (arguments(1, 10), arguments(2, 20));
    let launch = |arguments| Command::Launch(Dispatch::new(kernel, arguments, [1; 3], [2, 1, 1]));
    let mut compute = driver.create_queue(&QueueOptions::new(QueueKind::Compute, true)).unwrap();
    let mut transfer = driver.create_queue(&QueueOptions::new(QueueKind::Copy, false)).unwrap();
    // SAFETY: the spans lie in live allocations, and the host reads only after the last event.
    unsafe {
        compute.submit(&Command::Fill { to: span(input, 0, 8), pattern: &[1, 2] }).unwrap();
        compute.submit(&Command::Copy { from: span(input, 1, 4), to: span(device, 0, 4) }).unwrap();
        let timed = compute.submit_timed(&launch(&first)).unwrap();
        compute.submit(&launch(&second)).unwrap();
        compute.submit(&Command::Fill { to: span(device, 4, 4), pattern: &[7] }).unwrap();
        compute.submit(&Command::Copy { from: span(device, 1, 4), to: span(device, 8, 4) }).unwrap();
        let computed = compute.signal().unwrap();
        transfer.wait_for(computed).unwrap();
        transfer.submit(&Command::Copy { from: span(device, 0, 12), to: span(output, 0, 12) }).unwrap();
        transfer.submit(&Command::Copy { from: span(input, 0, 4), to: span(output, 12, 4) }).unwrap();
        let done = transfer.signal().unwrap();
        assert!(driver.wait(done, Duration::from_secs(120)).unwrap());
        assert_eq!(
            output.host().unwrap().cast::<[u8; 16]>().read(),
            [2, 11, 32, 21, 7, 7, 7, 7, 11, 32, 21, 7, 1, 2, 1, 2]
        );
        assert!(!driver.elapsed(timed).unwrap().unwrap().is_empty());
        assert!(!driver.machine_code(kernel).unwrap().unwrap().is_empty());
        [timed, computed, done].into_iter().for_each(|event| driver.release_event(event).unwrap());
        [input, output, device].into_iter().for_each(|memory| driver.free(memory.handle()).unwrap());
    }
}

fn a_refused_kernel_or_allocation_says_why() {
    let driver = OpenClBackend::new().open(0).unwrap();
    let error = compile(&*driver, &SOURCE.replace("+= amount", "+= misspelt"), &PARAMETERS).unwrap_err();
    assert!(error.kind() == ErrorKind::Compile && error.to_string().contains("misspelt"), "{error}");
    let error = compile(&*driver, SOURCE, &PARAMETERS[..2]).unwrap_err();
    assert!(error.to_string().contains("4 parameters instead of 3"), "{error}");
    for kind in [MemoryKind::Device, MemoryKind::Host] {
        assert_eq!(driver.allocate(1 << 60, kind).unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
}

macro_rules! legs {
    ($($leg:ident $needs:literal)*) => {$(
        mod $leg {
            #[test]
            #[ignore = $needs]
            fn commands_run_in_order_on_parts_of_allocations_and_across_queues() {
                super::commands_run_in_order_on_parts_of_allocations_and_across_queues();
            }

            #[test]
            #[ignore = $needs]
            fn a_refused_kernel_or_allocation_says_why() {
                super::a_refused_kernel_or_allocation_says_why();
            }
        }
    )*};
}

legs!(rig_cpu "needs the cpu target of the rig" pocl "needs the pocl target of the rig");

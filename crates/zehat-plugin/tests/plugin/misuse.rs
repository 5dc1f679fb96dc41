//! What a careless host gets from our plugin. `ze-cpu-driver` would end the process if any of it reached the driver.

use std::ptr::{null, null_mut};

use zehat::backend::plugin::abi::*;

use crate::client::*;
use crate::{MATMUL, rig, ze_cpu};

const BAD: zehat_status_t = ZEHAT_ERROR_INVALID_ARGUMENT;
const STALE: zehat_status_t = ZEHAT_ERROR_INVALID_HANDLE;

const BUFFER: zehat_parameter_t = zehat_parameter_t { kind: ZEHAT_ARGUMENT_BUFFER, bytes: 0 };
static PARAMETERS: [zehat_parameter_t; 4] =
    [BUFFER, BUFFER, BUFFER, zehat_parameter_t { kind: ZEHAT_ARGUMENT_SCALAR, bytes: 8 }];

fn spirv_program(code: &[u8]) -> zehat_program_t {
    let (entry, parameters) = (c"matmul".as_ptr(), PARAMETERS.as_ptr());
    zehat_program_t { entry, parameters, parameter_count: 4, ..program(ZEHAT_FORMAT_SPIRV, code) }
}

fn filling(to: zehat_memory_t) -> zehat_fill_t {
    zehat_fill_t { pattern_bytes: 4, pattern: [1; 16], to, bytes: 16, ..Growing::blank() }
}

fn command(fill: &zehat_fill_t) -> zehat_command_t {
    zehat_command_t { kind: ZEHAT_COMMAND_FILL, reserved: 0, description: std::ptr::from_ref(fill).cast() }
}

#[test]
fn handles_that_were_never_given_out_need_no_driver_to_be_refused() {
    let (fill, mut out, mut end) = (filling(1), 0, 0);
    for handle in [0, 1, 1 << 32 | 0xffff, u64::MAX] {
        let statuses = [
            status!(close_device(handle)),
            status!(allocate_memory(handle, ZEHAT_MEMORY_DEVICE, 4, &mut out, null_mut())),
            status!(free_memory(handle, handle)),
            status!(compile(handle, &program(ZEHAT_FORMAT_MODEL_TEXT, b""), &mut Growing::blank())),
            status!(create_queue(handle, 0, &mut out)),
            status!(destroy_queue(handle)),
            status!(launch(handle, &launch(handle, 1, &[]))),
            status!(copy(handle, &Growing::blank())),
            status!(fill(handle, &fill)),
            status!(signal_event(handle, &mut out)),
            status!(queue_wait(handle, handle)),
            status!(host_wait(handle, handle, 0)),
            status!(release_event(handle, handle)),
            status!(machine_code(handle, handle, null_mut(), 0, &mut out)),
            status!(submit_timed(handle, &command(&fill), &mut out)),
            status!(elapsed(handle, handle, &mut out, &mut end)),
            status!(record(handle, &command(&fill), 1, &mut out)),
            status!(replay(handle, handle)),
            status!(release_list(handle, handle)),
            status!(queue_stopped(handle)),
        ];
        assert_eq!(statuses, [STALE; 20]);
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_null_pointers_are_refused_by_name() {
    let (client @ Client { device, queue }, code) = (Client::open(), matmul_spirv());
    let (spirv, (memory, _), mut out) = (spirv_program(&code), client.allocate(&[0; 4]), 0);
    let (kernel, mut info, fill) = (client.compile(&spirv), Growing::blank(), filling(memory));
    call!(device_count(null_mut()), BAD, "`count` is null");
    call!(device_info(0, null_mut()), BAD, "`info` is null");
    call!(open_device(0, null_mut()), BAD, "`device` is null");
    call!(allocate_memory(device, ZEHAT_MEMORY_DEVICE, 4, null_mut(), null_mut()), BAD, "`memory` is null");
    call!(allocate_memory(device, ZEHAT_MEMORY_HOST, 4, &mut out, null_mut()), BAD, "`host` is null");
    call!(compile(device, null(), &mut info), BAD, "`program` is null");
    call!(compile(device, &spirv, null_mut()), BAD, "`kernel` is null");
    call!(compile(device, &zehat_program_t { code: null(), ..spirv }, &mut info), BAD, "`code` is null");
    call!(compile(device, &zehat_program_t { entry: null(), ..spirv }, &mut info), BAD, "`entry` is null");
    call!(compile(device, &zehat_program_t { parameters: null(), ..spirv }, &mut info), BAD, "`parameters` is null");
    call!(create_queue(device, 0, null_mut()), BAD, "`queue` is null");
    call!(launch(queue, null()), BAD, "`launch` is null");
    call!(
        launch(queue, &zehat_launch_t { arguments: null(), argument_count: 4, ..launch(kernel, 1, &[]) }),
        BAD,
        "null"
    );
    call!(copy(queue, null()), BAD, "`copy` is null");
    call!(fill(queue, null()), BAD, "`fill` is null");
    call!(signal_event(queue, null_mut()), BAD, "`event` is null");
    call!(machine_code(device, kernel, null_mut(), 8, &mut out), BAD, "`code` is null");
    call!(machine_code(device, kernel, null_mut(), 0, null_mut()), BAD, "`bytes` is null");
    call!(submit_timed(queue, null(), &mut out), BAD, "`command` is null");
    call!(submit_timed(queue, &command(&fill), null_mut()), BAD, "`event` is null");
    call!(elapsed(device, 0, null_mut(), &mut out), BAD, "`start` is null");
    call!(record(device, null(), 1, &mut out), BAD, "`commands` is null");
    call!(
        record(device, &zehat_command_t { description: null(), ..command(&fill) }, 1, &mut out),
        BAD,
        "`fill` is null"
    );
    call!(record(device, &command(&fill), 1, null_mut()), BAD, "`list` is null");
    assert_eq!(status!(last_fault(null_mut())), BAD);
    call!(close_device(device));
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_stale_handles_are_refused_and_closing_frees_the_rest() {
    rig::isolate(&[], || {
        let (client @ Client { device, queue }, other, mut list) = (Client::open(), Client::open(), 0);
        let (freed, _) = client.allocate(&[0; 4]);
        call!(record(device, &command(&filling(freed)), 1, &mut list));
        call!(free_memory(device, freed));
        // This one takes the other's place in the table.
        let (memory, _) = client.allocate(&[0; 4]);
        call!(free_memory(device, freed), STALE, "no live allocation");
        call!(fill(queue, &filling(freed)), STALE, "no live allocation");
        call!(replay(queue, list), STALE, "no live allocation");
        call!(fill(queue, &filling(queue)), STALE, "no live allocation");
        call!(fill(other.queue, &filling(memory)), STALE, "another device's");
        call!(free_memory(other.device, memory), STALE, "another device's");
        call!(close_device(memory), STALE, "no live device");

        let kernel = client.compile(&program(ZEHAT_FORMAT_MODEL_TEXT, MATMUL.as_bytes()));
        let arguments = [buffer(memory, 0..1), buffer(memory, 0..1), buffer(memory, 1..1), scalar(1)];
        call!(launch(other.queue, &launch(kernel, 1, &arguments)), STALE, "another device's");
        call!(launch(queue, &launch(kernel, 1, &arguments)));
        let (first, second) = (client.signal(), client.signal());
        call!(release_event(device, second), BAD, "has not happened");
        call!(host_wait(device, second, u64::MAX));
        call!(release_event(device, second));
        call!(release_event(device, second), STALE, "no live event");
        call!(queue_wait(queue, second), STALE, "no live event");

        call!(destroy_queue(other.queue));
        call!(destroy_queue(other.queue), STALE, "no live queue");
        call!(close_device(other.device));
        call!(close_device(device));
        call!(close_device(device), STALE, "no live device");
        call!(host_wait(device, first, 0), STALE, "no live device");
        call!(fill(queue, &filling(memory)), STALE, "no live queue");
        let live = ze_cpu::report().all_live();
        assert!(live.values().all(|count| *count == 0), "{live:?}");
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_wrong_arguments_queue_nothing() {
    let (client @ Client { device, queue }, code) = (Client::open(), matmul_spirv());
    let (spirv, (memory, read), mut info, mut out) =
        (spirv_program(&code), client.allocate(&[7; 8]), Growing::blank(), 0);
    let good = [buffer(memory, 0..1), buffer(memory, 1..2), buffer(memory, 2..3), scalar(1)];
    let with = |position: usize, argument| {
        std::array::from_fn::<_, 4, _>(|at| if at == position { argument } else { good[at] })
    };
    let (from_spirv, from_text) =
        (client.compile(&spirv), client.compile(&program(ZEHAT_FORMAT_MODEL_TEXT, MATMUL.as_bytes())));
    for kernel in [from_spirv, from_text] {
        let one = |arguments: &[_]| zehat_launch_t { group_size: [1; 3], ..launch(kernel, 1, arguments) };
        call!(launch(queue, &one(&good[..3])), BAD, "takes 4 arguments, not 3");
        call!(launch(queue, &zehat_launch_t { argument_count: u32::MAX, ..one(&good) }), BAD, "takes 4 arguments");
        call!(launch(queue, &one(&with(0, scalar(memory)))), BAD, "argument 0");
        call!(launch(queue, &one(&with(3, good[0]))), BAD, "argument 3");
        call!(launch(queue, &one(&with(2, buffer(memory, 2..9)))), BAD, "leave an allocation of 32");
        call!(launch(queue, &one(&with(2, zehat_argument_t { offset: u64::MAX, ..good[2] }))), BAD, "leave");
        call!(launch(queue, &zehat_launch_t { size: 8, ..one(&good) }), BAD, "size 8");
        let ranges = [([0, 1, 1], [1; 3]), ([1; 3], [1, 0, 1]), ([1 << 20; 3], [1 << 16; 3]), ([u64::MAX; 3], [1; 3])];
        for (global_size, group_size) in ranges {
            call!(launch(queue, &zehat_launch_t { global_size, group_size, ..one(&good) }), BAD, "");
        }
    }
    call!(
        launch(queue, &zehat_launch_t { group_size: [2, 1, 1], ..launch(from_spirv, 3, &good) }),
        BAD,
        "whole groups"
    );
    call!(launch(queue, &launch(from_text, 1, &with(2, good[1]))), BAD, "`c` is writable and overlaps argument 1");
    call!(
        launch(queue, &launch(from_text, 1, &with(0, zehat_argument_t { offset: 2, ..good[0] }))),
        BAD,
        "multiple of 4"
    );
    call!(
        launch(queue, &launch(from_text, 1, &with(0, zehat_argument_t { bytes: 3, ..good[0] }))),
        BAD,
        "whole elements"
    );

    let copy = zehat_copy_t { to: memory, to_offset: 16, from: memory, bytes: 16, ..Growing::blank() };
    call!(copy(queue, &zehat_copy_t { to_offset: 17, ..copy }), BAD, "leave");
    call!(copy(queue, &zehat_copy_t { to_offset: 15, ..copy }), BAD, "overlaps");
    call!(fill(queue, &zehat_fill_t { pattern_bytes: 0, ..filling(memory) }), BAD, "pattern of 0");
    call!(fill(queue, &zehat_fill_t { pattern_bytes: 32, ..filling(memory) }), BAD, "pattern of 32");
    call!(fill(queue, &zehat_fill_t { to_offset: 2, ..filling(memory) }), BAD, "whole patterns");
    call!(submit_timed(queue, &command(&filling(memory)), &mut out), BAD, "ZEHAT_QUEUE_TIMING");
    call!(create_queue(device, 1 << 9, &mut out), BAD, "flags");
    call!(create_queue(device, ZEHAT_QUEUE_COPY, &mut out));
    call!(fill(out, &filling(memory)), BAD, "only copies");
    call!(allocate_memory(device, 0, 4, &mut out, null_mut()), BAD, "kind");
    call!(allocate_memory(device, ZEHAT_MEMORY_DEVICE, 0, &mut out, null_mut()), BAD, "empty");
    call!(
        allocate_memory(device, ZEHAT_MEMORY_DEVICE, u64::MAX, &mut out, null_mut()),
        ZEHAT_ERROR_OUT_OF_MEMORY,
        "largest"
    );
    call!(open_device(99, &mut out), ZEHAT_ERROR_NO_DEVICE, "no device 99");
    call!(compile(device, &zehat_program_t { parameter_count: 3, ..spirv }, &mut info), BAD, "matmul");
    call!(compile(device, &zehat_program_t { code_bytes: 3, ..spirv }, &mut info), BAD, "SPIR-V");
    call!(compile(device, &zehat_program_t { format: 0, ..spirv }, &mut info), ZEHAT_ERROR_UNSUPPORTED, "format");
    client.finish();
    assert_eq!(read(), [7; 8]);
    call!(close_device(device));
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_the_longer_structs_of_a_newer_host_keep_their_tails() {
    #[repr(C)]
    struct Newer(zehat_device_info_t, u64);
    let mut newer = Newer(zehat_device_info_t { size: size_of::<Newer>() as u32, ..Growing::blank() }, 77);
    call!(device_info(0, (&raw mut newer).cast()));
    assert_eq!((newer.0.size as usize, newer.1), (size_of::<Newer>(), 77));
    assert_eq!((newer.0.format, newer.0.other_formats), (ZEHAT_FORMAT_SPIRV, ZEHAT_FORMAT_MODEL_TEXT));
}

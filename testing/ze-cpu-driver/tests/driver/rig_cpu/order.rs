//! Work runs as late and as far out of order as the specification allows, and no further.

use crate::gpu::*;
use std::ptr::null_mut;

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_wait_runs_only_what_it_depends_on() {
    with(&[], |gpu| {
        let (list, other, event) = (gpu.in_order(), gpu.in_order(), gpu.event());
        let words = [(); 4].map(|()| gpu.host_memory(4));
        fill(other, words[0], 1, null_mut(), &[]);
        fill(list, words[1], 1, null_mut(), &[]);
        fill(list, words[2], 1, event, &[]);
        fill(list, words[3], 1, null_mut(), &[]);
        assert_eq!(ze!(zeEventQueryStatus(event)), NOT_READY);
        assert_eq!(words.map(|word| peek(word, 0)), [POISON; 4]);
        ok!(zeEventQueryStatus(event));
        assert_eq!(words.map(|word| peek(word, 0)), [POISON, 1, 1, POISON]);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_copy_reads_its_source_when_it_runs() {
    with(&[], |gpu| {
        let (list, from, to) = (gpu.in_order(), gpu.host_memory(4), gpu.host_memory(4));
        poke(from, 0, 1);
        assert_eq!(copy(list, to, from, 4), SUCCESS);
        poke(from, 0, 2);
        finish(list);
        assert_eq!(peek(to, 0), 2);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn only_the_in_order_flag_or_a_full_barrier_orders_two_commands() {
    with(&[], |gpu| {
        let (word, mut signalled) = (gpu.host_memory(4), gpu.event());
        ok!(zeEventHostSignal(signalled));
        let mut last_written = |in_order, barrier_waits: Option<u32>| {
            let list = gpu.immediate(0, in_order);
            fill(list, word, 1, null_mut(), &[]);
            if let Some(count) = barrier_waits {
                ok!(zeCommandListAppendBarrier(list, null_mut(), count, &mut signalled));
            }
            fill(list, word, 2, null_mut(), &[]);
            finish(list);
            peek(word, 0)
        };
        assert_eq!(last_written(true, None), 2);
        assert_eq!(last_written(false, Some(0)), 2);
        assert_eq!(last_written(false, None), 1);
        assert_eq!(last_written(false, Some(1)), 1);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_bare_signal_says_nothing_of_earlier_commands() {
    with(&[], |gpu| {
        let (list, word, event) = (gpu.immediate(0, false), gpu.host_memory(4), gpu.event());
        fill(list, word, 1, null_mut(), &[]);
        ok!(zeCommandListAppendSignalEvent(list, event));
        ok!(zeEventHostSynchronize(event, FOREVER));
        assert_eq!(peek(word, 0), POISON);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn in_order_lists_on_one_queue_are_not_ordered_against_each_other() {
    with(&[], |gpu| {
        let (word, (queue, _)) = (gpu.host_memory(4), gpu.queue_and_fence());
        let mut lists = [1, 2].map(|value| gpu.recorded(true, |list| fill(list, word, value, null_mut(), &[])));
        ok!(zeCommandQueueExecuteCommandLists(queue, 2, lists.as_mut_ptr(), null_mut()));
        ok!(zeCommandQueueSynchronize(queue, FOREVER));
        assert_eq!(peek(word, 0), 1);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn events_order_work_across_lists_and_threads() {
    with(&[], |gpu| {
        let (compute, transfer) = (gpu.in_order(), gpu.immediate(1, true));
        let (gate, mut filled, device, host) = (gpu.event(), gpu.event(), gpu.device_memory(4), gpu.host_memory(4));
        ok!(zeCommandListAppendWaitOnEvents(transfer, 1, &mut filled));
        assert_eq!(copy(transfer, host, device, 4), SUCCESS);
        fill(compute, device, 7, filled, &[gate]);
        assert_eq!(ze!(zeCommandListHostSynchronize?(transfer, 1_000_000)), NOT_READY);
        let gate = gate as usize;
        let opener = std::thread::spawn(move || ok!(zeEventHostSignal(gate as Event)));
        finish(transfer);
        opener.join().unwrap();
        assert_eq!(peek(host, 0), 7);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_cycle_of_waits_is_reported_instead_of_hanging() {
    assert_fatal(&[], "deadlock", |gpu| {
        let (lists, events, word) = ([gpu.in_order(), gpu.in_order()], [gpu.event(), gpu.event()], gpu.host_memory(4));
        fill(lists[0], word, 1, events[0], &[events[1]]);
        fill(lists[1], word, 1, events[1], &[events[0]]);
        assert_eq!(ze!(zeEventHostSynchronize(events[0], FOREVER)), NOT_READY);
    });
}

//! Runs each behaviour on each backend, with shared memory and with tracked copies.

use zehat::prelude::*;

use crate::{on, rig, ze_cpu};

macro_rules! behaviours {
    ($($area:ident: $($name:ident),*;)*) => {
        const ALL: &[(&str, fn(&Accelerator))] = &[$($((stringify!($name), crate::$area::$name),)*)*];

        $($(
            #[test]
            fn $name() {
                on_the_host().iter().for_each(crate::$area::$name);
            }
        )*)*
    };
}

behaviours! {
    buffers: buffers_start_as_asked_even_in_reused_memory, empty_buffers_work, views_reach_only_their_range,
        halves_of_one_buffer_meet_in_a_launch, casts_keep_the_bytes, fills_take_any_element, every_placement_computes,
        ranged_transfers_span_staging_pieces, copies_cross_accelerators, kernels_read_while_a_guard_does,
        the_pool_reuses_and_trims;
    computes: any_range_runs_each_work_item_once, groups_are_whole_when_they_must_be, a_compute_reads_its_own_results,
        a_kernel_compiles_once, scratch_buffers_may_be_dropped_at_once, a_users_error_comes_back,
        launches_take_generics_structs_and_variables;
    dropped_kernels: a_dropped_kernel_serves_its_recordings_and_its_unfinished_work;
    elements: flags_and_letters_cross_by_every_route, padding_arrives_as_zeros, invalid_elements_are_errors,
        zeros_that_are_no_value_are_refused;
    groups: sub_groups_fit_the_group_of_a_range, many_lengths_share_few_compilations,
        a_loop_may_end_on_a_flag_in_local_memory;
    faults: too_many_work_items_fault_and_harm_nothing, a_fault_stops_its_compute_and_reaches_its_reads,
        each_handle_gets_its_own_fault, a_fault_that_nobody_waits_for_harms_no_other_compute;
    recordings: replays_see_new_contents_and_variables, a_recording_keeps_its_memory, many_variables_stay_apart,
        a_replay_reports_its_fault_and_the_next_one_works, the_host_keeps_off_a_recordings_buffers,
        a_recording_reuses_dropped_scratch, scratch_that_is_kept_or_filled_stays_its_own,
        random_scratch_in_a_recording_matches_vectors;
    indirect: a_search_runs_level_by_level_with_no_read, sizes_bound_each_axis, cooperating_groups_run_whole,
        sizes_that_do_not_fit_are_refused;
    refusals: buffers_that_do_not_fit_are_refused, ranges_that_do_not_fit_are_refused,
        text_kernels_check_their_arguments;
    streams: buffers_order_work_across_streams, handles_can_be_awaited, eight_threads_share_a_kernel,
        a_long_compute_is_throttled_and_right;
    soundness: forgotten_guards_harm_nothing, forgotten_and_dropped_handles_harm_nothing,
        a_panic_in_a_closure_harms_nothing;
    model: random_sequences_match_vectors;
}

fn on_the_host() -> [Accelerator; 3] {
    [on("cpu"), Accelerator::builder().device("cpu").placement(Placement::Device).build().unwrap(), on("check")]
}

fn run_all(acc: Accelerator) {
    for (name, behaviour) in ALL {
        let started = std::time::Instant::now();
        println!("{name}");
        behaviour(&acc);
        println!("  {:.1?}", started.elapsed());
    }
}

fn through_level_zero(pose: &str, release: &str) {
    rig::isolate(&[("ZE_CPU_POSE", pose), ("ZE_CPU_RELEASE", release)], || run_all(on("level-zero")));
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_on_a_discrete_gpu() {
    through_level_zero(ze_cpu::POSES[0], "26.27");
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_on_an_integrated_gpu() {
    through_level_zero(ze_cpu::POSES[1], "25.18");
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_on_an_old_driver() {
    through_level_zero(ze_cpu::POSES[0], "22.43");
}

#[test]
#[ignore = "needs the rig"]
fn pocl_through_opencl() {
    run_all(on("opencl"));
}

/// Nothing executes there, so this shows only that the driver takes every call, on the oldest one too.
#[test]
#[ignore = "needs the rig"]
fn rig_build_random_sequences_are_accepted() {
    let acc = Accelerator::builder().device("level-zero").build().unwrap();
    crate::model::run(&acc, 1, 300, false);
    assert!(acc.statistics().dispatches > 50);
}

//! k-means clustering, as Rodinia describes it: assign and average until no point changes cluster.

use zehat::prelude::*;

const FEATURES: usize = 3;
const CLUSTERS: usize = 4;
const GROUP: usize = 32;
const POINTS: usize = 150;

type Point = [f32; FEATURES];

#[device]
fn distance_squared(a: &Point, b: &Point) -> f32 {
    let mut sum = 0.0;
    for (a, b) in a.iter().zip(b) {
        sum += (a - b).powi(2);
    }
    sum
}

#[device]
fn nearest(point: &Point, centres: &[Point]) -> usize {
    let (mut best, mut least) = (0, f32::INFINITY);
    for (cluster, centre) in centres.iter().enumerate() {
        let distance = distance_squared(point, centre);
        if distance < least {
            (best, least) = (cluster, distance);
        }
    }
    best
}

#[derive(Element)]
#[repr(C)]
struct Total {
    members: Atomic<u32>,
    sum: [Atomic<f32>; FEATURES],
}

#[kernel(local = [GROUP])]
fn assign(
    kc: &KernelContext,
    points: &[Point],
    centres: &[Point],
    membership: &mut [u32],
    totals: &[Total],
    moved: &[Atomic<u32>],
) {
    let (i, place) = (kc.global_id().x, kc.local_id().x);
    let mut shared_centres = kc.local::<Point, CLUSTERS>();
    let members = kc.local::<Atomic<u32>, CLUSTERS>();
    if place < CLUSTERS {
        shared_centres[place] = centres[place];
    }
    kc.barrier();

    let mut changed = false;
    if let Some(point) = points.get(i) {
        let cluster = nearest(point, &*shared_centres);
        changed = std::mem::replace(&mut membership[i], cluster as u32) != cluster as u32;
        members[cluster].fetch_add(1);
        for (sum, &feature) in totals[cluster].sum.iter().zip(point) {
            sum.fetch_add(feature);
        }
    }
    kc.barrier();

    if place < CLUSTERS {
        totals[place].members.fetch_add(members[place].load());
    }
    let changes = kc.group_reduce(u32::from(changed), Combine::Add);
    if place == 0 {
        moved[0].fetch_add(changes);
    }
}

#[kernel]
fn average(kc: &KernelContext, totals: &[Total], centres: &mut [Point]) {
    let cluster = kc.global_id().x;
    let Total { members, sum } = &totals[cluster];
    let members = members.load();
    if members > 0 {
        for (centre, sum) in centres[cluster].iter_mut().zip(sum) {
            *centre = sum.load() / members as f32;
        }
    }
}

fn on_the_host(points: &[Point]) -> (Vec<u32>, Vec<Point>) {
    let (mut membership, mut centres) = (Vec::new(), points[..CLUSTERS].to_vec());
    loop {
        let next: Vec<u32> = points.iter().map(|point| nearest(point, &centres) as u32).collect();
        if next == membership {
            return (membership, centres);
        }
        membership = next;
        for (cluster, centre) in (0..).zip(&mut centres) {
            let members: Vec<_> = points.iter().zip(&membership).filter(|(_, of)| **of == cluster).collect();
            if !members.is_empty() {
                *centre =
                    std::array::from_fn(|f| members.iter().map(|(p, _)| p[f]).sum::<f32>() / members.len() as f32);
            }
        }
    }
}

pub fn matches_the_host(acc: &Accelerator) -> zehat::Result<()> {
    // Small whole numbers add up exactly, in whatever order the atomics run.
    let mut random = fastrand::Rng::with_seed(2);
    let input: Vec<Point> = (0..POINTS).map(|_| std::array::from_fn(|_| f32::from(random.u8(..)))).collect();

    let points = acc.buffer_from(&input)?;
    let mut centres = acc.buffer_from(&input[..CLUSTERS])?;
    let mut membership = acc.buffer_from(&[u32::MAX; POINTS])?;
    let range = NdRange::d1(POINTS.next_multiple_of(GROUP));
    let rounds = acc.compute(|cc| {
        for round in 1..100 {
            let mut totals = cc.scratch_zeroed::<TotalData>(CLUSTERS)?;
            let mut moved = cc.scratch_zeroed::<u32>(1)?;
            cc.dispatch(range, assign(&points, &centres, &mut membership, &mut totals, &mut moved))?;
            if moved.read()?[0] == 0 {
                return Ok(round);
            }
            cc.dispatch(NdRange::d1(CLUSTERS), average(&mut totals, &mut centres))?;
        }
        Err(zehat::Error::other("the clusters did not settle"))
    })?;

    assert!(rounds > 2, "the input is too easy to test the loop");
    assert_eq!((membership.to_vec()?, centres.to_vec()?), on_the_host(&input));
    Ok(())
}

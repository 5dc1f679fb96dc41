//! What a launch gives a kernel beyond numbers and plain slices: closures, grids, single values, and elements that have
//! padding or variants.

use zehat::backend::CheckBackend;
use zehat::prelude::*;
use zehat::{Closure, Code, ErrorKind, FaultKind, Result};

fn everywhere(test: fn(&Accelerator) -> Result<()>) {
    let own =
        [Accelerator::with_backend(CheckBackend::new()), Accelerator::with_backend(CheckBackend::new().lowered(true))];
    own.into_iter().chain([Accelerator::builder().device("cpu").build()]).for_each(|acc| test(&acc.unwrap()).unwrap());
}

macro_rules! on_every_backend {
    ($($name:ident)*) => {
        $(#[test] fn $name() { everywhere(cases::$name); })*

        #[test]
        #[ignore = "needs the rig"]
        fn rig_cpu_and_rig_sim_agree() {
            for backend in ["level-zero", "opencl"] {
                let acc = Accelerator::builder().device(backend).build().unwrap();
                $(cases::$name(&acc).unwrap();)*
            }
        }
    };
}

on_every_backend! {
    closures_capture_values_buffers_and_each_other a_launch_is_written_in_place generic_hosts_make_closures
    grids_are_sliced_and_transposed each_axis_is_checked one_value_is_taken_by_reference
    elements_have_variants_and_padding invalid_bytes_stay_harmless
}

#[kernel]
fn apply<F: Fn(f32) -> f32>(kc: &KernelContext, x: &mut [f32], f: F) {
    x[kc.global_id().x] = f(x[kc.global_id().x]);
}

#[kernel]
fn pick<T: Copy, U>(
    kc: &KernelContext,
    x: &[T],
    y: &mut [U],
    other: U,
    test: impl Fn(&T) -> bool,
    map: impl Fn(T) -> U,
) {
    let i = kc.global_id().x;
    y[i] = if test(&x[i]) { map(x[i]) } else { other };
}

fn scaled(by: f32) -> Closure<fn(f32) -> f32, impl Code> {
    closure!(|v| v * by)
}

#[kernel]
fn product<T: Scalar + std::iter::Sum>(
    kc: &KernelContext,
    a: Grid<'_, T, 2>,
    b: Grid<'_, T, 2>,
    mut c: GridMut<'_, T, 2>,
) {
    let Dim3 { x, y, .. } = kc.global_id();
    c[[y, x]] = a.row(y).zip(b.column(x)).map(|(a, b)| *a * *b).sum();
}

#[derive(Argument)]
struct Volume<'a> {
    cells: Grid<'a, u32, 3>,
    offset: u32,
}

#[kernel]
fn count(kc: &KernelContext, volume: Volume<'_>, counts: Grid<'_, Atomic<u32>, 1>) {
    let Dim3 { x, y, z } = kc.global_id();
    counts[[(volume.cells[[z, y, x]] + volume.offset) as usize % counts.shape()[0]]].fetch_add(1);
}

#[kernel]
fn update<T: Float>(kc: &KernelContext, by: &T, x: &mut [T], has_big: &mut bool, calls: &Atomic<u32>) {
    let i = kc.global_id().x;
    x[i] *= *by;
    calls.fetch_add(1);
    if x[i] > T::ONE {
        *has_big = true;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(i8)]
enum Side {
    Left = -1,
    Right = 5,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
enum Material {
    Matte { colour: [f32; 3] },
    Glass(f32, bool),
    Dark,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(u16)]
enum Token<T> {
    Wide(u64, Side) = 3,
    Inner(u8, T),
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Thing {
    flags: [bool; 3],
    token: Token<Material>,
    side: Side,
}

#[device]
fn changed(mut thing: Thing) -> Thing {
    thing.flags[1] ^= thing.flags[0];
    thing.token = match thing.token {
        Token::Wide(x, Side::Left) => Token::Inner(x as u8, Material::Glass((x >> 40) as f32, true)),
        Token::Wide(x, Side::Right) => Token::Inner(1, Material::Matte { colour: [x as f32, -1.0, 2.5] }),
        Token::Inner(n, Material::Matte { colour }) => Token::Wide((colour[1] as u64) << 33 | n as u64, thing.side),
        Token::Inner(n, Material::Glass(index, is_thin)) => {
            Token::Inner(n + is_thin as u8, Material::Glass(-index, !is_thin))
        }
        other => other,
    };
    Thing { side: if thing.side == Side::Left { Side::Right } else { Side::Left }, ..thing }
}

#[kernel]
fn change(kc: &KernelContext, things: &mut [Thing], sides: &mut [Side], odd: &mut [bool]) {
    let i = kc.global_id().x;
    things[i] = changed(changed(things[i]));
    things[i] = changed(things[i]);
    if let Token::Inner(n, _) = &mut things[i].token {
        *n += 10;
    }
    (sides[i], odd[i]) = (things[i].side, !odd[i]);
}

mod cases {
    use super::*;

    pub fn closures_capture_values_buffers_and_each_other(acc: &Accelerator) -> Result<()> {
        let (mut x, table, mut y) =
            (acc.buffer_from(&[-1.0, 0.0, 2.0])?, acc.buffer_from(&[10.0f32, 20.0, 30.0])?, acc.buffer::<u32>(3)?);
        let all = NdRange::d1(3);
        for least in [0.0, 1.0] {
            acc.compute(|cc| cc.dispatch(all, apply(&mut x, closure!(|v| v.max(least)))))?;
        }
        assert_eq!(acc.statistics().compilations, 1, "a new value compiles nothing");
        let (half, (step, sign)) = (scaled(0.5), (1, Some(-1.0)));
        let looked_up =
            closure!(|v: f32| table[v as usize / step] + table.iter().map(|t| t * sign.unwrap_or(1.0)).sum::<f32>());
        acc.compute(|cc| {
            cc.dispatch(all, apply(&mut x, closure!(|v| (half)((looked_up)(v)))))?;
            cc.dispatch(all, pick(&x, &mut y, 7, closure!(|v| *v < -16.0), closure!(|v| v.abs() as u32)))
        })?;
        assert_eq!((x.to_vec()?, y.to_vec()?), (vec![-20.0, -20.0, -15.0], vec![20, 20, 7]));
        Ok(())
    }

    pub fn a_launch_is_written_in_place(acc: &Accelerator) -> Result<()> {
        fn saxpy(cc: &mut ComputeContext<'_>, a: f32, x: &Buffer<f32>, y: &mut Buffer<f32>) -> Result<()> {
            let all = NdRange::d1(x.len());
            cc.dispatch(
                all,
                launch!(|kc| {
                    let i = kc.global_id().x;
                    y[i] += a * x[i];
                }),
            )?;
            cc.dispatch(all, apply(y, scaled(a)))
        }
        let (x, mut y) = (acc.buffer_from(&[1.0, 2.0, 3.0, 4.0])?, acc.buffer::<f32>(4)?);
        let (square, shift) = (x.grid([2, 2])?.transposed(), Variable::new(100.0f32));
        let shift = &shift;
        acc.compute(|cc| {
            saxpy(cc, 2.0, &x, &mut y)?;
            cc.dispatch(NdRange::d1(1), launch!(|_| y[2..].fill(square[[0, 1]] + x[0] + shift)))
        })?;
        assert_eq!(y.to_vec()?, [4.0, 8.0, 104.0, 104.0]);
        Ok(())
    }

    pub fn generic_hosts_make_closures(acc: &Accelerator) -> Result<()> {
        fn shifted<T: Scalar, const N: usize>(acc: &Accelerator, x: T, by: T) -> Result<T> {
            let mut x = acc.buffer_from(&[x])?;
            acc.compute(|cc| cc.dispatch(NdRange::d1(1), launch!(|_| x[0] += by * N.cast::<T>() + T::ONE)))?;
            Ok(x.to_vec()?[0])
        }
        assert_eq!(
            (shifted::<_, 2>(acc, 1u8, 3)?, shifted::<_, 3>(acc, 1u8, 3)?, shifted::<_, 2>(acc, 0.5f32, 3.0)?),
            (8, 11, 7.5)
        );
        Ok(())
    }

    pub fn grids_are_sliced_and_transposed(acc: &Accelerator) -> Result<()> {
        let (numbers, mut c, mut counts) =
            (acc.buffer_from(&Vec::from_iter(0..12u32))?, acc.buffer::<u32>(9)?, acc.buffer::<u32>(2)?);
        let a = numbers.grid([3, 4])?.slice([1..3, 1..4])?;
        acc.compute(|cc| {
            cc.dispatch(NdRange::d2(2, 2), product(a, a.transposed(), c.grid_mut([3, 3])?.slice([1..3, 0..2])?))?;
            let cells = numbers.grid([2, 3, 2])?.transposed().slice([1..2, 0..3, 0..2])?;
            cc.dispatch(NdRange::d3(2, 3, 1), count(VolumeArgs { cells, offset: 2 }, counts.grid_mut([2])?))
        })?;
        assert_eq!((c.to_vec()?, counts.to_vec()?), (vec![0, 0, 0, 110, 182, 0, 182, 302, 0], vec![0, 6]));
        for error in [
            numbers.grid([5, 2]).unwrap_err(),
            numbers.grid([usize::MAX, 3]).unwrap_err(),
            a.slice([0..3, 0..1]).unwrap_err(),
        ] {
            assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        }
        Ok(())
    }

    pub fn each_axis_is_checked(acc: &Accelerator) -> Result<()> {
        let (numbers, mut out) = (acc.buffer_from(&[1, 2, 3, 4, 5, 6])?, acc.buffer::<i32>(1)?);
        let grid = numbers.grid([3, 2])?;
        let mut read =
            |column: usize| acc.compute(|cc| cc.dispatch(NdRange::d1(1), launch!(|_| out[0] = grid[[0, column]])));
        read(1)?;
        let error = read(2).unwrap_err();
        assert!(matches!(error.fault().unwrap().kind(), FaultKind::Index { index: 2, len: 2, .. }), "{error}");
        assert!(error.to_string().contains("parameters.rs"), "{error}");
        Ok(())
    }

    pub fn one_value_is_taken_by_reference(acc: &Accelerator) -> Result<()> {
        let (by, mut x) = (acc.buffer_from(&[2.0f32, 4.0])?, acc.buffer_from(&[0.1, 0.5])?);
        let (mut has_big, mut calls) = (acc.buffer::<bool>(1)?, acc.buffer::<u32>(1)?);
        let mut run =
            |by| acc.compute(|cc| cc.dispatch(NdRange::d1(2), update::<f32>(by, &mut x, &mut has_big, &mut calls)));
        run(by.view(1..)?)?;
        assert!(run(by.as_view()).unwrap_err().to_string().contains("`by` is one value"));
        assert_eq!((has_big.to_vec()?, calls.to_vec()?), (vec![true], vec![2]));
        Ok(())
    }

    pub fn elements_have_variants_and_padding(acc: &Accelerator) -> Result<()> {
        let tokens = [
            Token::Wide(7 << 40 | 9, Side::Left),
            Token::Wide(12, Side::Right),
            Token::Inner(2, Material::Matte { colour: [0.0, 3.0, 1.0] }),
            Token::Inner(3, Material::Glass(1.5, false)),
            Token::Inner(4, Material::Dark),
        ];
        let given = tokens.map(|token| Thing { flags: [true, false, true], token, side: Side::Left });
        let (mut things, mut sides) = (acc.buffer_from(&given)?, acc.buffer_from(&[Side::Left; 5])?);
        let mut odd = acc.buffer_from(&[true, false, true, false, true])?;
        acc.compute(|cc| cc.dispatch(NdRange::d1(5), change(&mut things, &mut sides, &mut odd)))?;
        let mut expected = given.map(|thing| changed(changed(changed(thing))));
        expected.iter_mut().for_each(|thing| {
            if let Token::Inner(n, _) = &mut thing.token {
                *n += 10
            }
        });
        assert_eq!((things.to_vec()?, sides.to_vec()?), (expected.to_vec(), vec![Side::Right; 5]));
        assert_eq!(odd.to_vec()?, [false, true, false, true, false]);
        Ok(())
    }

    pub fn invalid_bytes_stay_harmless(acc: &Accelerator) -> Result<()> {
        let (bytes, mut out) = (acc.buffer_from(&[0x0707_0707u32; 4])?, acc.buffer::<u32>(1)?);
        let (flags, materials) = (bytes.as_view().cast::<bool>()?, bytes.as_view().cast::<Material>()?);
        acc.compute(|cc| {
            cc.dispatch(
                NdRange::d1(1),
                launch!(|_| out[0] = flags[0] as u32 + matches!(materials[0], Material::Glass(..)) as u32),
            )
        })?;
        assert_eq!(out.to_vec()?, [1]);
        assert!(materials.to_vec().unwrap_err().to_string().contains("element 0 is no valid"));
        assert!(acc.buffer::<Side>(1).is_err(), "no side is zero");
        Ok(())
    }
}

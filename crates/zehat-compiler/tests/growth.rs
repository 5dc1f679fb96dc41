//! The deepest kernels fit the stack of an ordinary thread, unoptimised too. The benchmark of this name has long ones.

#[path = "../benches/growth/shapes.rs"]
mod shapes;

use zehat_ir::limits;

#[test]
fn the_kernels_of_the_benchmark_compile() {
    for &shape in shapes::SHAPES {
        assert_eq!(shapes::compile(&shapes::repeated(shape, 3)), Ok(()), "{}", shape[0]);
    }
}

#[test]
fn the_deepest_nesting_takes_no_more_than_a_thread_has() {
    // The opening of one level, and what is inside them all.
    let nests = [
        ("if x[i] == $ { v = x[v]; } else {", "v = 1;"),
        ("for k$ in 0..n { v = v + k$;", "v = x[v]; barrier();"),
        ("'b$: { if v == $ { break 'b$; } out[i] = v;", "v = x[v];"),
        ("for k$ in 0..1 { v = v + k$;", "v = x[v];"),
    ];
    for (open, inside) in nests {
        // Lowering adds a few levels of its own.
        let depth = limits::NESTING - 8;
        let body = shapes::repeated(["", "", open, inside], depth) + &"}".repeat(depth);
        let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(move || shapes::compile(&body));
        assert_eq!(thread.unwrap().join().unwrap(), Ok(()), "{open}");
    }
}

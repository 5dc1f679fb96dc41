fn main() {
    zehat_build::import("src/shading.rs");
}

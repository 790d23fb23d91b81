fn main() {
    // `migrate!` cannot notice a file that was added.
    println!("cargo::rerun-if-changed=sql");
}

//! The header is what the source gives. `DAMZERO_WRITE_HEADER=1` writes it anew.

use std::path::Path;

#[test]
fn the_header_is_generated_from_the_source() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut header);
    // Rust shares a game between threads by reference, but to C it is an object that changes.
    let header = String::from_utf8(header).unwrap().replace("const DzGame", "DzGame").into_bytes();
    let path = folder.join("include/damzero.h");
    if std::env::var_os("DAMZERO_WRITE_HEADER").is_some() {
        std::fs::write(&path, &header).unwrap();
    }
    assert!(std::fs::read(&path).unwrap() == header, "run this test again with DAMZERO_WRITE_HEADER=1");
}

//! The C library. `include/damzero.h` is generated from the public items here, and has their comments.
//!
//! `functions.rs` is the only file with `unsafe`. `tests/calls.c` gives each function null pointers and bad values,
//! under a leak checker.

mod failure;
mod functions;
mod game;
mod records;

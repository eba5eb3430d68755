//! Rows of self-play: a shard's file for each generation, and the window of the newest.

pub(crate) mod shard;
mod window;

pub(crate) use self::window::Window;

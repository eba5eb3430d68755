//! Work that the command line and the Python package share.

mod dataset;
mod game_file;
mod match_result;
pub mod output;
mod rating;
mod receipt;
pub mod reports;
mod tree;

pub use self::dataset::save_dataset;
pub use self::game_file::GameFile;
pub use self::match_result::match_json;
pub use self::rating::{RateRequest, Ratings, check_pool_size};
pub use self::tree::{SearchTree, TreeRequest};

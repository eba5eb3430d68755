//! Reports on runs: charts, warnings, and the page that holds them.

mod contents;
mod figures;
mod history;
mod live;
mod page;
mod past;
mod strength;
mod tables;
#[cfg(test)]
mod tests;

pub use self::contents::Report;
pub(crate) use self::figures::Figure;
pub use self::live::LiveReport;
pub(crate) use self::page::{page, table};

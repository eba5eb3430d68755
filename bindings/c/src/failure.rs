//! Errors and panics as codes.

use std::cell::RefCell;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call went. After anything but `DZ_OK`, `dz_error_message` says more.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(non_camel_case_types, reason = "these are the names in C")]
pub enum DzStatus {
    DZ_OK = 0,
    /// A pointer is null, or a number or a text is out of range.
    DZ_BAD_ARGUMENT = 1,
    /// The bytes are no bot file, are damaged, or hold a ResNet.
    DZ_BAD_BOT = 2,
    /// The move is not legal, or fits several.
    DZ_ILLEGAL_MOVE = 3,
    DZ_GAME_OVER = 4,
    /// A fault in the library.
    DZ_INTERNAL_ERROR = 5,
}

pub(crate) struct Failure(pub(crate) DzStatus, pub(crate) String);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

pub(crate) fn bad_argument(message: impl ToString) -> Failure {
    Failure(DzStatus::DZ_BAD_ARGUMENT, message.to_string())
}

thread_local! {
    pub(crate) static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Runs the body of a function, and keeps its message if it fails or panics.
pub(crate) fn guarded(body: impl FnOnce() -> Result) -> DzStatus {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(DzStatus::DZ_INTERNAL_ERROR, format!("damzero failed: {}", text.unwrap_or_default())))
    });
    let Err(Failure(status, message)) = outcome else { return DzStatus::DZ_OK };
    // A thread that is ending has no place for it.
    _ = MESSAGE.try_with(|kept| kept.replace(CString::new(message.replace('\0', "?")).unwrap_or_default()));
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        assert_eq!(guarded(|| panic!("out of {}", "order\0".to_owned())), DzStatus::DZ_INTERNAL_ERROR);
        assert_eq!(MESSAGE.take(), c"damzero failed: out of order?".to_owned());
    }
}

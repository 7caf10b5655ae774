//! Runs other crates' decoders, so that a panic loses only the thing that was being decoded.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Returns the result of `decode`, or the text of a warning if `decode` panics.
pub fn caught<T>(decode: impl FnOnce() -> T) -> Result<T, String> {
    let outer = IS_DECODING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(outer);
    outcome.map_err(|_| "it is damaged in a way that its decoder cannot handle".into())
}

/// Keeps the panics that `caught` handles off the terminal. Any other panic is still reported.
pub fn silence_caught_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_DECODING.get() {
            report(panic);
        }
    }));
}

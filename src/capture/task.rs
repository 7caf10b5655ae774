//! Work that the pool may do ahead of time.

use std::sync::{Arc, Mutex, PoisonError};

/// Whoever needs its result does the work if no other thread has begun it, so a busy pool, or a
/// caller who is the pool's only thread, costs no waiting.
pub struct AheadWork<T>(Arc<Mutex<WorkState<T>>>);

struct WorkState<T> {
    work: Option<Box<dyn FnOnce() -> T + Send>>,
    result: Option<T>,
}

fn do_once<T>(progress: &Mutex<WorkState<T>>) -> std::sync::MutexGuard<'_, WorkState<T>> {
    let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(work) = progress.work.take() {
        progress.result = Some(work());
    }
    progress
}

impl<T: Send + 'static> AheadWork<T> {
    pub fn begin(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let progress = Arc::new(Mutex::new(WorkState { work: Some(Box::new(work)), result: None }));
        let wanted = Arc::downgrade(&progress);
        rayon::spawn(move || _ = wanted.upgrade().map(|progress| drop(do_once(&progress))));
        Self(progress)
    }

    pub fn finish(self) -> T {
        do_once(&self.0).result.take().expect("work is finished once, after it is done")
    }
}

//! Work on another thread, which is cancelled when its handle is dropped.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

/// Tells work on another thread that nobody wants its result any more.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Fails once the flag has been raised.
    #[cfg(feature = "app")]
    pub fn check(&self) -> Result<(), String> {
        if self.0.load(Ordering::Relaxed) { Err("opening it was cancelled".into()) } else { Ok(()) }
    }
}

/// Holds a piece of work until some thread takes it out.
type Slot = Mutex<Option<Box<dyn FnOnce() + Send>>>;

fn run_if_waiting(slot: &Slot) {
    if let Some(work) = slot.lock().ok().and_then(|mut slot| slot.take()) {
        work();
    }
}

pub struct Background<T> {
    /// What the work has sent. The channel is disconnected once the work has ended or panicked.
    pub results: Receiver<T>,
    slot: Arc<Slot>,
    cancel: Cancel,
}

impl<T: Send + 'static> Background<T> {
    /// Queues short work, which has one result, on the current rayon pool.
    pub fn on_pool(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (handle, run) = Self::new(|results, _| _ = results.send(work()));
        rayon::spawn(run);
        handle
    }

    /// Starts long work, which may send any number of results, on a thread of its own.
    #[cfg(feature = "app")]
    pub fn on_thread(work: impl FnOnce(Sender<T>, Cancel) + Send + 'static) -> Self {
        let (handle, run) = Self::new(work);
        std::thread::spawn(run);
        handle
    }

    /// Like `on_thread`, for work that fills every core. It gets a rayon pool of its own, so that the
    /// window's frames do not queue behind it.
    #[cfg(feature = "app")]
    pub fn on_own_pool(work: impl FnOnce(Sender<T>, Cancel) + Send + 'static) -> Self {
        Self::on_thread(|results, cancel| {
            _ = rayon::ThreadPoolBuilder::new()
                .build()
                .map(|pool| pool.install(|| work(results, cancel)));
        })
    }

    /// Waits for the first result. If no thread has begun the work, the caller does the work itself,
    /// so a busy pool cannot keep it waiting.
    pub fn finish(self) -> T {
        run_if_waiting(&self.slot);
        self.results.recv().expect("the work sends a result")
    }

    /// The other thread holds a weak reference to the slot until its work returns.
    #[cfg(feature = "app")]
    pub fn is_running(&self) -> bool {
        Arc::weak_count(&self.slot) > 0
    }

    /// Returns the handle, and the function for the other thread to run.
    fn new(work: impl FnOnce(Sender<T>, Cancel) + Send + 'static) -> (Self, impl FnOnce() + Send) {
        let ((sender, results), cancel) = (channel(), Cancel::default());
        let flag = cancel.clone();
        let slot: Arc<Slot> = Arc::new(Mutex::new(Some(Box::new(|| work(sender, flag)))));
        let wanted = Arc::downgrade(&slot);
        (Self { results, slot, cancel }, move || {
            _ = wanted.upgrade().inspect(|it| run_if_waiting(it))
        })
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.cancel.raise();
    }
}

/// Lets the window's frames run before this thread. If the system refuses, frames are only slower.
#[cfg(feature = "app")]
pub fn lower_priority() {
    _ = thread_priority::set_current_thread_priority(thread_priority::ThreadPriority::Min);
}

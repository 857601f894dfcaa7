//! The process's one tokio runtime. It has a single worker thread, which nothing may block.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Handle, Runtime};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("runtime").enable_all().build();
    runtime.expect("the system has a thread and a few descriptors to spare")
});

pub fn handle() -> &'static Handle {
    RUNTIME.handle()
}

/// Runs `future` on this thread, which is a plain one or one of `spawn_blocking`. It panics in async code.
pub fn wait<F: Future>(future: F) -> F::Output {
    handle().block_on(future)
}

/// Runs `work` on a thread that may block. If the future is dropped, `work` still finishes, and its
/// result is dropped.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    // The runtime never shuts down, so only a panic can end the task early.
    handle().spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn blocking_work_can_wait_for_the_runtime_in_its_turn() {
        let nap = || wait(async { tokio::time::sleep(Duration::from_millis(1)).await });
        wait(handle().spawn(blocking(nap))).unwrap();
    }
}

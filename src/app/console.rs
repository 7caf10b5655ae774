//! Windows gives a program either a console window of its own or none. zwalk has none, so it borrows
//! the terminal that started it, and uses a message box where there is none.

/// Whether what is printed reaches anyone.
pub struct Console {
    is_heard: bool,
}

impl Console {
    /// It must come before anything is printed.
    pub fn attach() -> Self {
        Self { is_heard: platform::attach() }
    }

    /// Shows a message to someone who would not see it printed.
    pub fn show_if_unheard(&self, message: &str) {
        if !self.is_heard {
            platform::message_box(message);
        }
    }
}

#[cfg(not(windows))]
mod platform {
    pub fn attach() -> bool {
        true
    }

    pub fn message_box(_: &str) {}
}

#[cfg(windows)]
mod platform {
    use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
    use windows_sys::Win32::System::Console::{
        ATTACH_PARENT_PROCESS, AttachConsole, GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE,
        STD_OUTPUT_HANDLE, SetStdHandle,
    };
    use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MB_OK, MessageBoxW};

    /// A shortcut can leave a monitor's handle in a stream's place, so the handle must also work.
    fn is_stream(handle: HANDLE) -> bool {
        use std::os::windows::io::BorrowedHandle;
        // SAFETY: it is only duplicated, which fails for anything but an open handle.
        let duplicate = || unsafe { BorrowedHandle::borrow_raw(handle) }.try_clone_to_owned();
        !handle.is_null() && handle != INVALID_HANDLE_VALUE && duplicate().is_ok()
    }

    pub fn attach() -> bool {
        let streams = [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE];
        // SAFETY: these calls take and return plain values.
        unsafe {
            let given =
                streams.map(|stream| Some(GetStdHandle(stream)).filter(|&it| is_stream(it)));
            let attached = AttachConsole(ATTACH_PARENT_PROCESS) != 0;
            // Attaching may point every stream at the console, also one that was redirected.
            for (stream, handle) in streams.into_iter().zip(given) {
                handle.inspect(|&handle| _ = SetStdHandle(stream, handle));
            }
            attached || given[2].is_some()
        }
    }

    pub fn message_box(message: &str) {
        let wide = |text: &str| Vec::from_iter(text.encode_utf16().chain([0]));
        let (text, title) = (wide(message), wide("zwalk"));
        // SAFETY: both strings end in a zero, and outlive the call.
        unsafe {
            MessageBoxW(std::ptr::null_mut(), text.as_ptr(), title.as_ptr(), MB_OK | MB_ICONERROR)
        };
    }
}

//! A window of Windows that is never shown. It belongs to no event loop, since a process may have only
//! one of winit's, and that may be the caller's.

use std::num::NonZeroIsize;
use std::ptr::{null, null_mut};

use raw_window_handle::{RawWindowHandle, Win32WindowHandle};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, RegisterClassW, WNDCLASSW, WS_POPUP,
};

pub struct UnseenWindow {
    pub handle: RawWindowHandle,
    window: HWND,
}

impl UnseenWindow {
    pub fn new() -> std::io::Result<Self> {
        let name = windows_sys::w!("zwalk's unseen window");
        // SAFETY: the name ends in a zero and is static, and the other pointers may be null.
        let (program, window) = unsafe {
            let program = GetModuleHandleW(null());
            // This fails harmlessly if the class is there from an earlier call.
            RegisterClassW(&WNDCLASSW {
                style: CS_OWNDC,
                lpfnWndProc: Some(DefWindowProcW),
                hInstance: program,
                lpszClassName: name,
                ..Default::default()
            });
            let none = null_mut();
            (
                program,
                CreateWindowExW(0, name, name, WS_POPUP, 0, 0, 1, 1, none, none, program, none),
            )
        };
        let number =
            NonZeroIsize::new(window as isize).ok_or_else(std::io::Error::last_os_error)?;
        let mut handle = Win32WindowHandle::new(number);
        handle.hinstance = NonZeroIsize::new(program as isize);
        Ok(Self { handle: handle.into(), window })
    }
}

impl Drop for UnseenWindow {
    fn drop(&mut self) {
        // SAFETY: the window is this value's own, and the value cannot leave the thread that made it.
        unsafe { DestroyWindow(self.window) };
    }
}

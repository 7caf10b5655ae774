//! On Windows zwalk is a console program, since shells wait for no other kind. Started by a double-click,
//! it has a console window of its own, which it closes; a failure then goes into a message box.

#[cfg(windows)]
use windows_sys::Win32::{System::Console, UI::WindowsAndMessaging as Messaging};

/// Closes a console that was opened for this process alone, and says whether there was one.
pub fn close_own() -> bool {
    #[cfg(windows)]
    // SAFETY: the list has room for the two processes that are asked for.
    unsafe {
        Console::GetConsoleProcessList([0; 2].as_mut_ptr(), 2) == 1 && Console::FreeConsole() != 0
    }
    #[cfg(not(windows))]
    false
}

/// For someone who has no console to read it in.
#[cfg(windows)]
pub fn show_error(message: &str) {
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().chain([0]));
    let (text, title, style) = (wide(message), wide("zwalk"), Messaging::MB_ICONERROR);
    // SAFETY: both strings end in a zero, and outlive the call.
    unsafe { Messaging::MessageBoxW(std::ptr::null_mut(), text.as_ptr(), title.as_ptr(), style) };
}

#[cfg(not(windows))]
pub fn show_error(_: &str) {}

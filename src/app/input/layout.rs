//! What is printed on the keys.
//!
//! Movement and punctuation keys are found by their place, and a command's key by its label. If the
//! layout puts a command's letter on a movement or punctuation key, all keys are found by their place.

use winit::keyboard::KeyCode::{self, *};

/// The keys and their labels on an American keyboard. The first `FIXED` are always found by their place.
#[rustfmt::skip]
const AMERICAN: [(KeyCode, char); 36] = [
    (KeyW, 'W'), (KeyA, 'A'), (KeyS, 'S'), (KeyD, 'D'), (KeyC, 'C'),
    (BracketLeft, '['), (BracketRight, ']'), (Minus, '-'), (Equal, '='), (Period, '.'),
    (KeyB, 'B'), (KeyE, 'E'), (KeyF, 'F'), (KeyG, 'G'), (KeyH, 'H'), (KeyI, 'I'), (KeyJ, 'J'), (KeyK, 'K'),
    (KeyL, 'L'), (KeyM, 'M'), (KeyN, 'N'), (KeyO, 'O'), (KeyP, 'P'), (KeyQ, 'Q'), (KeyR, 'R'), (KeyT, 'T'),
    (KeyU, 'U'), (KeyV, 'V'), (KeyX, 'X'), (KeyY, 'Y'), (KeyZ, 'Z'),
    (Semicolon, ';'), (Quote, '\''), (Comma, ','), (Slash, '/'), (Backslash, '\\'),
];
const FIXED: usize = 10;
const COMMAND_LETTERS: &str = "FGHIKLMNPRVX";

/// The label of each key of `AMERICAN`.
#[derive(Clone, Copy)]
pub struct KeyLayout([char; AMERICAN.len()]);

impl Default for KeyLayout {
    fn default() -> Self {
        Self(AMERICAN.map(|key| key.1))
    }
}

impl KeyLayout {
    /// The desktop's present layout. Where the desktop cannot be asked, labels are learnt as keys are pressed.
    pub fn of_desktop() -> Self {
        let mut layout = Self::default();
        let labels = desktop_labels().unwrap_or_default();
        AMERICAN.into_iter().zip(labels).for_each(|(key, label)| layout.learn(key.0, label));
        layout
    }

    /// Notes a key's label. Labels of other alphabets are ignored, because such keyboards carry the
    /// American labels too.
    pub fn learn(&mut self, key: KeyCode, label: char) {
        let place = AMERICAN.iter().position(|known| known.0 == key);
        if let Some(place) = place.filter(|_| ('!'..'\u{250}').contains(&label)) {
            let mut capital = label.to_uppercase();
            self.0[place] = capital.next().filter(|_| capital.len() == 0).unwrap_or(label);
        }
    }

    fn goes_by_letter(&self, letter: char) -> bool {
        COMMAND_LETTERS.contains(letter)
            && !self.0[..FIXED].iter().any(|&label| COMMAND_LETTERS.contains(label))
    }

    /// The key of an American keyboard whose action this key has.
    pub fn meaning(&self, key: KeyCode) -> KeyCode {
        let label =
            AMERICAN.iter().zip(self.0).find(|(known, _)| known.0 == key).map(|found| found.1);
        let by_letter =
            AMERICAN.iter().find(|known| Some(known.1) == label && self.goes_by_letter(known.1));
        by_letter.map_or(key, |known| known.0)
    }

    /// Puts the right label for each American one in braces, as in `"{W} walks"`.
    pub fn spell(&self, text: &str) -> String {
        AMERICAN.iter().zip(self.0).fold(text.into(), |text, (&(_, american), label)| {
            let label = if self.goes_by_letter(american) && self.0.contains(&american) {
                american
            } else {
                label
            };
            text.replace(&format!("{{{american}}}"), label.encode_utf8(&mut [0; 4]))
        })
    }
}

/// Under Wayland, XWayland has the same layout.
#[cfg(target_os = "linux")]
fn desktop_labels() -> Option<Vec<char>> {
    use winit::platform::scancode::PhysicalKeyExtScancode;
    use x11rb::protocol::xproto::ConnectionExt;
    /// X11 counts keys from `FIRST_KEY`, and the letters lie within the first `KEYS` of them.
    const FIRST_KEY: u8 = 8;
    const KEYS: u8 = 64;
    /// The symbols of dead keys, from the first.
    const FIRST_DEAD: u32 = 0xfe50;
    const DEAD: &str = "`´^~¯˘˙¨";
    let connection = x11rb::connect(None).ok()?.0;
    let table = connection.get_keyboard_mapping(FIRST_KEY, KEYS).ok()?.reply().ok()?;
    let label = |key: KeyCode| {
        let symbol = *table
            .keysyms
            .get(key.to_scancode()? as usize * usize::from(table.keysyms_per_keycode))?;
        u8::try_from(symbol)
            .ok()
            .map(char::from)
            .or_else(|| DEAD.chars().nth(symbol.checked_sub(FIRST_DEAD)? as usize))
    };
    Some(AMERICAN.map(|key| label(key.0).unwrap_or_default()).into())
}

#[cfg(windows)]
fn desktop_labels() -> Option<Vec<char>> {
    use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
        MAPVK_VK_TO_CHAR, MAPVK_VSC_TO_VK, MapVirtualKeyW,
    };
    use winit::platform::scancode::PhysicalKeyExtScancode;
    let label = |key: KeyCode| {
        // SAFETY: plain queries.
        let code = unsafe {
            MapVirtualKeyW(MapVirtualKeyW(key.to_scancode()?, MAPVK_VSC_TO_VK), MAPVK_VK_TO_CHAR)
        };
        // The upper half marks a dead key.
        char::from_u32(code & 0xffff)
    };
    Some(AMERICAN.map(|key| label(key.0).unwrap_or_default()).into())
}

#[cfg(not(any(windows, target_os = "linux")))]
fn desktop_labels() -> Option<Vec<char>> {
    None
}

//! Answering what programs ask. No answer repeats text that a program sent, which could type it into a shell.

use super::Front;

impl Front {
    pub(super) fn reply(&mut self, text: &str) {
        self.replies.extend_from_slice(text.as_bytes());
    }

    pub(super) fn answer(&mut self, intermediates: &[u8], action: char, number: u16) {
        let size = self.grid.size();
        let mode_state = |state: Option<bool>| state.map_or(0, |on| if on { 1 } else { 2 });
        let answer = match (intermediates, action, number) {
            // A VT220 with colour and OSC 52.
            (b"", 'c', 0) => "\x1b[?62;22;52c".to_owned(),
            (b">", 'c', 0) => "\x1b[>1;10;0c".to_owned(),
            (b"=", 'c', 0) => "\x1bP!|00000000\x1b\\".to_owned(),
            (b">", 'q', 0) => concat!("\x1bP>|forge ", env!("CARGO_PKG_VERSION"), "\x1b\\").to_owned(),
            (b"", 'n', 5) => "\x1b[0n".to_owned(),
            (b"" | b"?", 'n', 6) => {
                let ((row, col), bounds) = (self.position(), self.bounds());
                let private = if intermediates.is_empty() { "" } else { "?" };
                format!(
                    "\x1b[{private}{};{}R",
                    row.saturating_sub(bounds.rows.start) + 1,
                    col.saturating_sub(bounds.cols.start) + 1
                )
            }
            (b"$", 'p', mode) => format!("\x1b[{mode};{}$y", mode_state(self.modes.ansi(mode).copied())),
            (b"?$", 'p', mode) => format!("\x1b[?{mode};{}$y", mode_state(self.modes.private(mode))),
            (b"?", 'u', _) => format!("\x1b[?{}u", self.modes.keys.kitty),
            (b"?", 'm', 4) => format!("\x1b[>4;{}m", self.modes.keys.other_keys),
            (b"", 't', 18 | 19) => format!("\x1b[{};{};{}t", number - 10, size.rows, size.cols),
            _ => return,
        };
        self.reply(&answer);
    }

    /// DECRQSS (`$`), which asks for a setting, and XTGETTCAP (`+`), for which terminfo is the answer.
    pub(super) fn answer_request(&mut self, kind: u8, request: &[u8]) {
        let setting = match request {
            _ if kind == b'+' => return self.reply("\x1bP0+r\x1b\\"),
            b"m" => {
                let mut parameters = String::new();
                self.cursor.pen.write_parameters(&mut parameters);
                // Editors find out about curly underlines by setting one and asking.
                let shape = crate::cells::underline_shape(self.cursor.pen.modifier);
                shape.map_or(parameters.clone(), |shape| parameters.replacen(";4", &format!(";4:{shape}"), 1))
                    + "m"
            }
            b"r" => format!("{};{}r", self.margins.rows.start + 1, self.margins.rows.end),
            b"s" => format!("{};{}s", self.margins.cols.start + 1, self.margins.cols.end),
            b" q" => format!("{} q", self.modes.cursor_shape),
            _ => return self.reply("\x1bP0$r\x1b\\"),
        };
        self.reply(&format!("\x1bP1$r{setting}\x1b\\"));
    }
}

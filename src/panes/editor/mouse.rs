//! The mouse in the editor.

use super::{EditorPane, draw};
use crate::keys::{Mouse, MouseAction};
use crate::text::{self, Lines, Pos};

impl EditorPane {
    pub(super) fn mouse(&mut self, mouse: Mouse) {
        let (window, rows) = (self.window(), self.text_rows.max(1));
        let (top, cursor) = (window.top, window.cursor());
        let document = window.document();
        let buffer = &document.buffer;
        let line = (top + usize::from(mouse.y).min(rows - 1))
            .saturating_add_signed(mouse.beyond.into())
            .min(buffer.last_line());
        let column = window.left + usize::from(mouse.x.saturating_sub(draw::gutter_width(buffer)));
        let pointed = Pos::new(line, text::byte_at_column(&buffer.line(line), column));
        let scrolled_top =
            mouse.scroll().map(|distance| top.saturating_add_signed(distance).min(buffer.last_line()));
        let selected =
            self.vim.navigator.selected(buffer).filter(|_| mouse.action == MouseAction::Release(Mouse::LEFT));
        let selected = selected.map(|span| span.text(buffer));
        drop(document);

        if let Some(text) = selected {
            return self.link.shared.copy(&text);
        }
        self.windows[0].top = scrolled_top.unwrap_or(top);
        self.edit(|vim, target| {
            match (mouse.action, scrolled_top) {
                (_, Some(top)) => {
                    vim.navigator.place(Pos { line: cursor.line.clamp(top, top + rows - 1), ..cursor })
                }
                (MouseAction::Press(Mouse::LEFT, clicks), _) => {
                    vim.navigator.click(target.buffer, pointed, clicks)
                }
                (MouseAction::Drag(Mouse::LEFT), _) => vim.navigator.drag(target.buffer, pointed),
                _ => return Ok(None),
            }
            vim.cursor_was_moved(target);
            Ok(None)
        });
    }
}

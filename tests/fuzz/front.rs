//! Any output at any size is survived, and a reset recovers from it.
#![no_main]

use forge::layout::Size;
use forge::terminal::Terminal;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

fn canvas(terminal: &mut Terminal, size: Size) -> Buffer {
    let area = Rect::new(0, 0, size.cols, size.rows);
    let mut canvas = Buffer::empty(area);
    terminal.draw(&mut canvas, area, Style::new(), true);
    canvas
}

libfuzzer_sys::fuzz_target!(|output: &[u8]| {
    let first = Size { cols: 10, rows: 4 };
    let (mut terminal, mut fresh) = (Terminal::new(first, 50), Terminal::new(first, 50));
    // 0xff is never text, so it is free to mean a resize.
    for piece in output.split(|byte| *byte == 0xff) {
        let seed = u16::from(piece.last().copied().unwrap_or(0));
        let size = Size { cols: seed % 16 + 1, rows: seed / 16 + 1 };
        piece.split_inclusive(|byte| *byte == b'm').for_each(|read| terminal.feed(read));
        terminal.resize(size);
        canvas(&mut terminal, size);
        terminal.freeze();
    }
    terminal.resize(first);
    for terminal in [&mut terminal, &mut fresh] {
        terminal.feed(b"\x1bcok\tq");
    }
    assert_eq!(canvas(&mut terminal, first), canvas(&mut fresh, first));
});

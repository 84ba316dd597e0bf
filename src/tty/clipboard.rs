//! The clipboard of the desktop that this process runs on.

use std::io::Cursor;
use std::sync::mpsc::{self, Sender};
use std::thread;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::{DynamicImage, ImageFormat, RgbaImage};

/// Every provider takes an image that fits a square of this many pixels.
const LARGEST_SIDE: u32 = 2000;

/// On X11, copied text is served by whoever copied it, so this must live on.
#[derive(Default)]
pub struct LocalClipboard(Option<Sender<String>>);

impl LocalClipboard {
    /// Does not wait for the display, and does nothing where there is none.
    pub fn copy(&mut self, text: String) {
        let start = || {
            let (sender, texts) = mpsc::channel::<String>();
            thread::spawn(move || {
                let mut clipboard = arboard::Clipboard::new()?;
                texts.into_iter().for_each(|text| drop(clipboard.set_text(text)));
                Ok::<_, arboard::Error>(())
            });
            sender
        };
        self.0.get_or_insert_with(start).send(text).ok();
    }
}

/// The clipboard's image as a `data:` address. Blocks.
pub fn image_url() -> Result<String> {
    let mut clipboard = arboard::Clipboard::new().context("there is no clipboard to read here")?;
    let pixels = clipboard.get_image().ok().context("the clipboard holds no image")?;
    let image =
        RgbaImage::from_raw(pixels.width.try_into()?, pixels.height.try_into()?, pixels.bytes.into_owned());
    let mut image = image.context("the clipboard's image is damaged")?;
    let longest = image.width().max(image.height());
    if longest > LARGEST_SIDE {
        let fit = |side: u32| (u64::from(side) * u64::from(LARGEST_SIDE) / u64::from(longest)).max(1) as u32;
        image = image::imageops::thumbnail(&image, fit(image.width()), fit(image.height()));
    }
    let mut png = Cursor::new(Vec::new());
    DynamicImage::from(image).write_to(&mut png, ImageFormat::Png)?;
    Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png.into_inner())))
}

//! `zwalk shot`.

use std::fs::File;
use std::io::BufWriter;
use std::time::{Duration, Instant};

use image::codecs::gif::{GifEncoder, Repeat};
use image::{DynamicImage, ImageFormat, RgbaImage};

use super::Studio;
use super::args::ShotArgs;
use crate::app::loader::Prepared;
use crate::app::session::Session;
use crate::app::{Failure, Options, panel};
use crate::gl::{Gl, GlError, Target};
use crate::render::diagrams::map::Map;
use crate::render::{Quality, Renderer};
use crate::walk::TICK;
use crate::world::route::Route;

/// An animation shows every so many ticks, each for this many milliseconds: about three times life speed.
const GIF_TICKS: u64 = 18;
const GIF_DELAY: u32 = 100;
/// From 1, the best colours, to 30, the fastest.
const GIF_SPEED: i32 = 10;
/// The height of picture, in pixels, at which the overlay's map has its own size.
const MAP_SCALE_HEIGHT: f32 = 720.0;

pub fn run(options: Options, args: &ShotArgs) -> Result<(), Failure> {
    options.guard(&args.out)?;
    let format = ImageFormat::from_path(&args.out)
        .ok()
        .filter(|format| [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif].contains(format));
    let format =
        format.ok_or_else(|| Failure::Usage("--out must end in .png, .jpg or .gif".into()))?;
    let route = args.route.as_deref().map(Route::load).transpose()?.unwrap_or_default();
    let (mut studio, stack) = Studio::open(&options)?;
    let mut session =
        Session::new(&studio.context.gl, options, Prepared::new(stack), &mut studio.capture)?;
    super::warn(&session.options, session.world.warnings());
    if !args.unlit {
        session.light_now()?;
    }
    let (mut easel, mut frames) = (Easel::new(&studio.context.gl, args)?, Vec::new());
    for cue in route.cues() {
        session.follow_route(&mut studio.capture, cue)?;
        if format == ImageFormat::Gif && session.world.record().tick % GIF_TICKS == 1 {
            frames.push(easel.paint(&mut session, &mut studio, GIF_TICKS as f64 * TICK)?);
        }
    }
    if format != ImageFormat::Gif {
        session.face_last_wish();
    }
    let last = easel.paint(&mut session, &mut studio, TICK)?;
    let saved = match format {
        ImageFormat::Gif => File::create(&args.out)
            .map_err(Into::into)
            .and_then(|file| save_gif(file, frames.into_iter().chain([last]))),
        _ => DynamicImage::from(last).into_rgb8().save(&args.out),
    };
    saved.map_err(|error| Failure::about(args.out.display(), error))
}

fn save_gif(file: File, frames: impl Iterator<Item = RgbaImage>) -> image::ImageResult<()> {
    let mut encoder = GifEncoder::new_with_speed(BufWriter::new(file), GIF_SPEED);
    encoder.set_repeat(Repeat::Infinite)?;
    encoder.encode_frames(frames.map(|frame| {
        image::Frame::from_parts(frame, 0, 0, image::Delay::from_numer_denom_ms(GIF_DELAY, 1))
    }))
}

/// Draws a session as the window would, but off screen and without the panel.
struct Easel {
    renderer: Renderer,
    target: Target,
    overlay: Option<(egui::Context, egui_glow::Painter, Map)>,
}

impl Easel {
    fn new(gl: &Gl, args: &ShotArgs) -> Result<Self, Failure> {
        let overlay =
            args.overlay.then(|| egui_glow::Painter::new(gl.clone(), "", None, false)).transpose();
        let overlay = overlay
            .map_err(|error| GlError(error.to_string()))?
            .map(|painter| (egui::Context::default(), painter, Map::default()));
        overlay.iter().for_each(|(context, ..)| panel::set_style(context));
        Ok(Self {
            renderer: Renderer::new(gl)?,
            target: Target::colour(gl, args.size, 0)?,
            overlay,
        })
    }

    fn paint(
        &mut self,
        session: &mut Session,
        studio: &mut Studio,
        seconds: f64,
    ) -> Result<RgbaImage, Failure> {
        let (size, feet) = (self.target.size, session.world.feet());
        while session.world.stack.stream(
            &mut studio.capture,
            feet,
            Instant::now() + Duration::from_secs(1),
            true,
        )? < 1.0
        {}
        let frame = session.frame(size, seconds, self.overlay.is_some());
        self.renderer.draw(&mut session.scene, &frame, Quality::High, Some(&self.target), size)?;
        if let Some((context, painter, map)) = &mut self.overlay {
            let scale = (size.y as f32 / MAP_SCALE_HEIGHT).max(0.6);
            let screen = egui::Rect::from_min_size(
                egui::Pos2::ZERO,
                egui::vec2(size.x as f32, size.y as f32) / scale,
            );
            let mut input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
            input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
                Some(scale);
            // egui needs a pass to learn the map's size before it shows it.
            for shown in [false, false, true] {
                let mut output = context.run_ui(input.clone(), |ui| {
                    _ = panel::show_map(ui.ctx(), screen, map, session)
                });
                let shapes =
                    context.tessellate(if shown { output.shapes } else { Vec::new() }, scale);
                painter.paint_and_update_textures(
                    size.into(),
                    scale,
                    &shapes,
                    &mut output.textures_delta,
                );
            }
        }
        Ok(Target::read_bound(&studio.context.gl, size))
    }
}

impl Drop for Easel {
    fn drop(&mut self) {
        self.overlay.iter_mut().for_each(|(_, painter, _)| painter.destroy());
    }
}

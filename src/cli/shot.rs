//! `zwalk shot`.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use glam::DVec3;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{DynamicImage, ImageFormat, RgbaImage};

use super::args::ShotArgs;
use super::headless::{HeadlessCapture, warn_of};
use crate::app::loader::Prepared;
use crate::app::session::Session;
use crate::app::{RouteFile, output, panel};
use crate::error::Failure;
use crate::gl::{Gl, GlError, Target};
use crate::options::Options;
use crate::play::route::Route;
use crate::render::camera::Lens;
use crate::render::{Quality, Renderer};
use crate::stream::{Streamer, WorldError};
use crate::walk::TICK;

/// An animation shows every `GIF_TICKS`th tick for `GIF_DELAY` milliseconds, which is about three times
/// life speed.
const GIF_TICKS: u64 = 18;
const GIF_DELAY: u32 = 100;
/// From 1, the best colours, to 30, the fastest.
const GIF_SPEED: i32 = 10;
/// The height of picture, in pixels, at which the overlay's text has its own size.
const TEXT_SCALE_HEIGHT: f32 = 720.0;
/// However small a picture is, it has this many points each way, so that the overlay fits.
const LEAST_POINTS: f32 = 400.0;

pub fn run(options: Options, args: &ShotArgs) -> Result<(), Failure> {
    output::guard(&args.out, options.path.iter().chain(&args.route))?;
    let format = ImageFormat::from_path(&args.out)
        .ok()
        .filter(|format| [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif].contains(format));
    let format =
        format.ok_or_else(|| Failure::Usage("--out must end in .png, .jpg or .gif".into()))?;
    let file = args.route.as_deref().map(RouteFile::load).transpose()?;
    let options = file.as_ref().map_or(Ok(options.clone()), |file| file.options(&options))?;
    let route = file.as_ref().map(|file| file.route.clone()).unwrap_or_default();
    let (gl, (scene, prepared)) = HeadlessCapture::while_reading(|| {
        let read = Prepared::read(&options, &Default::default())?;
        output::guard(&args.out, &read.0.stage.level.files).map(|()| read)
    })?;
    let start = options.spawn.or(scene.stage.level.start.map(|start| start.feet));
    let mut tiles = Streamer::new(scene, &gl.capture, options.budget());
    // The picture is prepared meanwhile.
    start.map_or(Ok(()), |feet| surround(&mut tiles, feet)).map_err(|it| options.blame(it))?;
    let mut session = Session::new(&gl.context.gl, options, tiles, || prepared.finish())?;
    warn_of(&session.options, &session.world);
    let camera = &mut session.follower.camera;
    camera.person = args.camera.view.unwrap_or_default();
    camera.lens = Lens {
        field_of_view: args.camera.fov,
        aspect: f64::from(args.size.x) / f64::from(args.size.y),
    };
    camera.level_out();
    let mut offscreen = Offscreen::new(&gl.context.gl, args)?;
    let drawn = match format {
        ImageFormat::Gif => output::write_gradually(&args.out, |out| {
            film(&mut session, &mut offscreen, &route, (out, &args.out))
        }),
        _ => photograph(&mut session, &mut offscreen, &route, &args.out),
    };
    drawn.map_err(|failure| match &file {
        Some(file) => file.blame(failure),
        None => failure,
    })
}

/// Captures what the window would have before its first step there.
fn surround(tiles: &mut Streamer, feet: DVec3) -> Result<(), WorldError> {
    while tiles.stream(feet, Instant::now() + Duration::from_secs(1), true)? < 1.0 {}
    Ok(())
}

fn photograph(
    session: &mut Session,
    offscreen: &mut Offscreen,
    route: &Route,
    path: &Path,
) -> Result<(), Failure> {
    session.skip_through(route)?;
    output::write_picture(path, &DynamicImage::from(offscreen.paint(session, TICK)?).into_rgb8())
}

/// Each frame is written while the next is drawn, so a long route takes no more memory than a short one.
fn film(
    session: &mut Session,
    offscreen: &mut Offscreen,
    route: &Route,
    (out, path): (&mut (dyn Write + Send), &Path),
) -> Result<(), Failure> {
    let (pictures, drawn) = std::sync::mpsc::sync_channel(1);
    let encode = move || {
        let mut encoder = GifEncoder::new_with_speed(out, GIF_SPEED);
        encoder.set_repeat(Repeat::Infinite)?;
        let delay = image::Delay::from_numer_denom_ms(GIF_DELAY, 1);
        encoder.encode_frames(drawn.into_iter().map(|it| image::Frame::from_parts(it, 0, 0, delay)))
    };
    let stopped = || Failure::about(path.display(), "the encoder has stopped");
    std::thread::scope(|scope| {
        let encoding = scope.spawn(encode);
        let add_frame = |session: &mut Session, seconds| {
            pictures.send(offscreen.paint(session, seconds)?).map_err(|_| stopped())
        };
        let filmed = for_each_frame(session, route, add_frame);
        drop(pictures);
        // If the file could not be written, that is why the filming stopped.
        encoding.join().map_err(|_| stopped())?.map_err(|it| Failure::about(path.display(), it))?;
        filmed
    })
}

/// Plays a route, and gives `add_frame` the seconds since the frame before.
fn for_each_frame(
    session: &mut Session,
    route: &Route,
    mut add_frame: impl FnMut(&mut Session, f64) -> Result<(), Failure>,
) -> Result<(), Failure> {
    route.play(session, |session| match session.finish_tick()?.record.tick % GIF_TICKS {
        1 => add_frame(session, GIF_TICKS as f64 * TICK),
        _ => Ok(()),
    })?;
    add_frame(session, TICK)
}

/// Draws a session as the window would, but off screen and without the panel.
struct Offscreen {
    gl: Gl,
    renderer: Renderer,
    target: Target,
    is_lit: bool,
    overlay: Option<(egui::Context, egui_glow::Painter, panel::Overlay)>,
}

impl Offscreen {
    fn new(gl: &Gl, args: &ShotArgs) -> Result<Self, Failure> {
        let overlay =
            args.overlay.then(|| egui_glow::Painter::new(gl.clone(), "", None, false)).transpose();
        let overlay = overlay
            .map_err(|error| GlError::new(gl, error))?
            .map(|painter| (egui::Context::default(), painter, panel::Overlay::default()));
        overlay.iter().for_each(|(context, ..)| panel::set_style(context));
        Ok(Self {
            gl: gl.clone(),
            renderer: Renderer::new(gl)?,
            target: Target::colour(gl, args.size, 0)?,
            is_lit: !args.unlit,
            overlay,
        })
    }

    fn paint(&mut self, session: &mut Session, seconds: f64) -> Result<RgbaImage, Failure> {
        let (size, feet) = (self.target.size, session.world.feet());
        surround(&mut session.world.tiles, feet)?;
        let mut frame = session.frame(size, seconds, self.overlay.is_some());
        if self.is_lit {
            let is_first = session.picture.light.lightmap.is_none();
            session.picture.light.bake_view(frame.view)?;
            // The figure takes its light from the floor, which had none until now.
            if is_first {
                frame = session.frame(size, 0.0, self.overlay.is_some());
            }
        }
        self.renderer.draw(
            &mut session.picture,
            &frame,
            Quality::High,
            Some(&self.target),
            size,
        )?;
        if let Some((context, painter, overlay)) = &mut self.overlay {
            let scale = (size.y as f32 / TEXT_SCALE_HEIGHT)
                .max(0.6)
                .min(size.min_element() as f32 / LEAST_POINTS);
            let screen = egui::Rect::from_min_size(
                egui::Pos2::ZERO,
                egui::vec2(size.x as f32, size.y as f32) / scale,
            );
            let mut input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
            input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
                Some(scale);
            // egui needs a pass to learn the card's size before it shows it.
            for shown in [false, false, true] {
                let mut output = context
                    .run_ui(input.clone(), |ui| _ = overlay.show(ui.ctx(), [screen; 2], session));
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
        Ok(Target::read_bound(&self.gl, size)?)
    }
}

impl Drop for Offscreen {
    fn drop(&mut self) {
        self.overlay.iter_mut().for_each(|(_, painter, _)| painter.destroy());
    }
}

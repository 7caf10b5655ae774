//! OpenGL 3.3 contexts, with a window and without one.

use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glutin::config::{ColorBufferType, Config, ConfigTemplateBuilder};
use glutin::context::PossiblyCurrentContext;
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::HasWindowHandle;
use winit::event_loop::EventLoop;
use winit::window::Window;

use crate::capture::CaptureError;
use crate::error::Failure;
use crate::gl::Gl;
use crate::gl::headless::{AnyError, Headless, core_3_3, load};

const GET_DISPLAY: &str = "Run zwalk in a desktop session (DISPLAY or WAYLAND_DISPLAY must be set) or under `xvfb-run`. On \
                           Debian and Ubuntu, X11 also needs `sudo apt install libxkbcommon-x11-0 libxcursor1 libxi6 \
                           libx11-xcb1`. The commands need no display.";

fn no_gl(cause: impl std::fmt::Display) -> Failure {
    Failure::Other(CaptureError::NoGl(cause.to_string()).to_string())
}

/// The windowing crates panic where a system library is missing, and say which.
fn caught<T>(attempt: impl FnOnce() -> Result<T, AnyError>) -> Result<T, AnyError> {
    catch_unwind(AssertUnwindSafe(attempt)).unwrap_or(Err("a system library is missing".into()))
}

pub fn event_loop() -> Result<EventLoop<()>, Failure> {
    caught(|| Ok(EventLoop::new()?)).map_err(|cause| {
        Failure::Other(if cfg!(target_os = "linux") {
            format!("no display is available.\n{GET_DISPLAY}")
        } else {
            format!("no window can be opened: {cause}")
        })
    })
}

/// A window whose context is current.
pub struct Screen {
    pub gl: Gl,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    pub window: Window,
}

type Built = Result<(Option<Window>, Config), AnyError>;
type Picker = fn(Box<dyn Iterator<Item = Config> + '_>) -> Config;

/// Smoothed edges are drawn off screen, so the plainest accelerated format will do.
fn plainest(configs: Box<dyn Iterator<Item = Config> + '_>) -> Config {
    // Some compositors offer deeper formats that they cannot show.
    let eight_bits = Some(ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
    let extras = |config: &Config| {
        let is_deep = config.color_buffer_type() != eight_bits;
        let is_slow = !config.hardware_accelerated();
        (is_slow, is_deep, config.num_samples(), config.alpha_size(), config.depth_size())
    };
    configs.min_by_key(extras).expect("no usable pixel format")
}

impl Screen {
    /// `build` calls `DisplayBuilder::build` with whichever kind of event loop the caller has.
    pub fn open(
        attributes: winit::window::WindowAttributes,
        build: impl FnOnce(DisplayBuilder, ConfigTemplateBuilder, Picker) -> Built,
    ) -> Result<Self, Failure> {
        caught(|| {
            let template = ConfigTemplateBuilder::new()
                .with_alpha_size(0)
                .with_depth_size(24)
                .with_stencil_size(0);
            let (window, config) = build(
                DisplayBuilder::new().with_window_attributes(Some(attributes)),
                template,
                plainest,
            )?;
            let (window, display) = (window.ok_or("no window was made")?, config.display());
            let attributes = window.build_surface_attributes(Default::default())?;
            // SAFETY: the window outlives the surface and the context, which are dropped before it.
            let (context, surface) = unsafe {
                let context = display.create_context(
                    &config,
                    &core_3_3().build(Some(window.window_handle()?.as_raw())),
                )?;
                (context, display.create_window_surface(&config, &attributes)?)
            };
            let context = context.make_current(&surface)?;
            // Without vertical sync it only draws more often.
            _ = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN));
            Ok(Self { gl: load(&context)?, surface, context, window })
        })
        .map_err(no_gl)
    }

    /// Does nothing while the window has no area.
    pub fn fit_surface(&self) {
        self.window.resize_surface(&self.surface, &self.context);
    }

    pub fn present(&self) -> Result<(), Failure> {
        self.window.pre_present_notify();
        self.surface
            .swap_buffers(&self.context)
            .map_err(|error| Failure::about("the window", error))
    }
}

/// A context with nothing on screen. Where the driver gives none by itself, a hidden window is opened,
/// which a process can do only once.
pub fn headless() -> Result<Headless, Failure> {
    Headless::new().or_else(|cause| match event_loop() {
        Ok(event_loop) => in_hidden_window(event_loop),
        // The first way needs no display, so its failure is the one to mend.
        Err(_) => Err(no_gl(cause)),
    })
}

fn in_hidden_window(event_loop: EventLoop<()>) -> Result<Headless, Failure> {
    let attributes = Window::default_attributes().with_title("zwalk").with_visible(false);
    let Screen { context, surface, window, .. } =
        Screen::open(attributes, |builder, template, pick| {
            builder.build(&event_loop, template, pick)
        })?;
    Headless::of(context, (surface, window, event_loop)).map_err(no_gl)
}

//! OpenGL 3.3 contexts, with a window and without one.

use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use glutin::config::{ColorBufferType, Config, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Version,
};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::HasWindowHandle;
use winit::event_loop::EventLoop;
use winit::window::Window;

use crate::error::Failure;
use crate::gl::Gl;

const GET_GL: &str = if cfg!(target_os = "linux") {
    "Update the graphics driver; on Debian and Ubuntu, `sudo apt install libegl1 libgl1 libgl1-mesa-dri` \
     brings Mesa, which works without a GPU."
} else {
    "Update the graphics driver. In a virtual machine or a remote session, turn 3D acceleration on."
};
const GET_DISPLAY: &str = "Run zwalk in a desktop session (DISPLAY or WAYLAND_DISPLAY must be set) or under `xvfb-run`. On \
                           Debian and Ubuntu, X11 also needs `sudo apt install libxkbcommon-x11-0 libxcursor1 libxi6 \
                           libx11-xcb1`. The commands info, walk, layers, shot and reach need no display.";

type AnyError = Box<dyn std::error::Error>;

fn no_gl(cause: impl std::fmt::Display) -> Failure {
    Failure::Other(format!("OpenGL 3.3 is not available ({cause}).\n{GET_GL}"))
}

fn core_3_3() -> ContextAttributesBuilder {
    ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .with_profile(GlProfile::Core)
}

/// Loads the functions of the context that is current.
fn load(display: &impl GlDisplay) -> Result<Gl, AnyError> {
    // SAFETY: a context of this display is current.
    let gl =
        unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) };
    match glow::HasContext::version(&gl) {
        version if (version.major, version.minor) >= (3, 3) => Ok(Arc::new(gl)),
        version => Err(format!("the driver has {}.{}", version.major, version.minor).into()),
    }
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
            Ok(Self { gl: load(&display)?, surface, context, window })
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

/// A context with nothing on screen, current on the thread that made it.
///
/// Without EGL it needs a hidden window, and winit allows a process only one event loop for those.
pub struct Headless {
    pub gl: Gl,
    /// The display gives the addresses of OpenGL's functions.
    #[cfg(feature = "internals")]
    pub display: glutin::display::Display,
    _owner: Box<dyn std::any::Any>,
}

impl Headless {
    pub fn new() -> Result<Self, Failure> {
        Self::on_egl_device().or_else(|cause| match event_loop() {
            Ok(event_loop) => Self::in_hidden_window(event_loop),
            // No display is needed where EGL works, so EGL is what to mend.
            Err(_) if cfg!(target_os = "linux") => Err(no_gl(cause)),
            Err(failure) => Err(failure),
        })
    }

    #[cfg(not(target_vendor = "apple"))]
    fn on_egl_device() -> Result<Self, AnyError> {
        use glutin::api::egl::{device::Device, display::Display};
        let open = |device: Device| -> Result<Self, AnyError> {
            let template = ConfigTemplateBuilder::new()
                .with_surface_type(glutin::config::ConfigSurfaceTypes::empty())
                .build();
            // SAFETY: no native window or display is involved.
            let (display, context) = unsafe {
                let display = Display::with_device(&device, None)?;
                let config = display
                    .find_configs(template)?
                    .next()
                    .ok_or("the EGL device has no pixel format")?;
                let context = display.create_context(&config, &core_3_3().build(None))?;
                (display, context.make_current_surfaceless()?)
            };
            Ok(Self {
                gl: load(&display)?,
                #[cfg(feature = "internals")]
                display: glutin::display::Display::Egl(display),
                _owner: Box::new(context),
            })
        };
        let mut outcome = Err("EGL has no device".into());
        for device in Device::query_devices()? {
            outcome = outcome.or_else(|_| open(device));
        }
        outcome
    }

    #[cfg(target_vendor = "apple")]
    fn on_egl_device() -> Result<Self, AnyError> {
        Err("macOS has no EGL".into())
    }

    fn in_hidden_window(event_loop: EventLoop<()>) -> Result<Self, Failure> {
        let attributes = Window::default_attributes().with_title("zwalk").with_visible(false);
        let screen = Screen::open(attributes, |builder, template, pick| {
            builder.build(&event_loop, template, pick)
        })?;
        Ok(Self {
            gl: screen.gl.clone(),
            #[cfg(feature = "internals")]
            display: screen.context.display(),
            _owner: Box::new((screen, event_loop)),
        })
    }
}

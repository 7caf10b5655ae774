//! An OpenGL 3.3 context that needs no window, and no event loop.

use std::any::Any;
use std::sync::Arc;

use glutin::config::{Config, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext,
    Version,
};
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;
use raw_window_handle::RawWindowHandle;

use super::Gl;

pub type AnyError = Box<dyn std::error::Error>;

/// A context with nothing on screen. It is current on the thread that made it.
pub struct Headless {
    pub gl: Gl,
    pub context: PossiblyCurrentContext,
    /// This is whatever must outlive the context.
    _support: Box<dyn Any>,
}

pub fn core_3_3() -> ContextAttributesBuilder {
    ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .with_profile(GlProfile::Core)
}

/// Loads the functions of a context that is current.
pub fn load(context: &PossiblyCurrentContext) -> Result<Gl, AnyError> {
    let display = context.display();
    // SAFETY: a context of this display is current.
    let gl =
        unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) };
    match glow::HasContext::version(&gl) {
        version if (version.major, version.minor) >= (3, 3) => Ok(Arc::new(gl)),
        version => Err(format!("the driver has {}.{}", version.major, version.minor).into()),
    }
}

/// # Safety
/// A `window` must outlive the context.
unsafe fn create_context(
    display: &Display,
    window: Option<RawWindowHandle>,
) -> Result<(Config, NotCurrentContext), AnyError> {
    let template = match window {
        Some(window) => ConfigTemplateBuilder::new().compatible_with_native_window(window),
        None => ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()),
    };
    // SAFETY: the caller answers for the window.
    unsafe {
        let mut configs = display.find_configs(template.build())?;
        let config = configs.next().ok_or("the driver has no pixel format")?;
        let context = display.create_context(&config, &core_3_3().build(window))?;
        Ok((config, context))
    }
}

impl Headless {
    /// Takes over a context that is current.
    pub fn of(context: PossiblyCurrentContext, support: impl Any) -> Result<Self, AnyError> {
        Ok(Self { gl: load(&context)?, context, _support: Box::new(support) })
    }

    /// Opens the first EGL device that has such a context.
    #[cfg(not(any(windows, target_vendor = "apple")))]
    pub fn new() -> Result<Self, AnyError> {
        use glutin::api::egl;
        let open = |device: egl::device::Device| -> Result<Self, AnyError> {
            // SAFETY: no native window or display is involved.
            let (_, context) = unsafe {
                create_context(
                    &Display::Egl(egl::display::Display::with_device(&device, None)?),
                    None,
                )?
            };
            match context.treat_as_possibly_current() {
                PossiblyCurrentContext::Egl(context) => {
                    context.make_current_surfaceless()?;
                    Self::of(PossiblyCurrentContext::Egl(context), ())
                }
                #[allow(
                    unreachable_patterns,
                    reason = "glutin's features decide what else there is"
                )]
                _ => Err("EGL gave a context of another kind".into()),
            }
        };
        let mut outcome = Err("EGL has no device".into());
        for device in egl::device::Device::query_devices()? {
            outcome = outcome.or_else(|_| open(device));
        }
        outcome
    }

    /// Windows gives a context only to a window, so this makes one that is never shown.
    #[cfg(windows)]
    pub fn new() -> Result<Self, AnyError> {
        use glutin::display::DisplayApiPreference;
        use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};
        use raw_window_handle::WindowsDisplayHandle;
        let (window, one) = (super::unseen_window::UnseenWindow::new()?, std::num::NonZeroU32::MIN);
        let handle = window.handle;
        // SAFETY: the window is dropped after the context and the surface.
        let (context, surface) = unsafe {
            let system = WindowsDisplayHandle::new().into();
            let display = Display::new(system, DisplayApiPreference::Wgl(Some(handle)))?;
            let (config, context) = create_context(&display, Some(handle))?;
            let size = SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, one, one);
            (context, display.create_window_surface(&config, &size)?)
        };
        Self::of(context.make_current(&surface)?, (surface, window))
    }

    #[cfg(target_vendor = "apple")]
    pub fn new() -> Result<Self, AnyError> {
        use glutin::display::DisplayApiPreference;
        let system = raw_window_handle::AppKitDisplayHandle::new().into();
        // SAFETY: no native window is involved.
        let (_, NotCurrentContext::Cgl(context)) =
            unsafe { create_context(&Display::new(system, DisplayApiPreference::Cgl)?, None)? };
        Self::of(PossiblyCurrentContext::Cgl(context.make_current_surfaceless()?), ())
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        // A driver keeps a context for as long as it is current, even after its thread has ended.
        _ = self.context.make_not_current_in_place();
    }
}

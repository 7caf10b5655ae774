//! Real OpenGL with one call broken, as a faulty driver has it; and the branches that only a GPU takes.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Arc;

use glam::{DVec3, UVec2};
use glutin::display::{GetGlDisplay, GlDisplay};
use serde_json::json;
use zwalk::internals::{
    Gl, Headless, Options, Prepared, Quality, Renderer, Session, Target, TileSupply, renderer_name,
};
use zwalk::{Capture, Settings, Survey, glow};

use crate::support::course::ground;
use crate::support::{Rig, level_of};

thread_local! {
    /// The driver's own function, and whether its stand-in is to fail.
    static REAL: Cell<*const c_void> = const { Cell::new(std::ptr::null()) };
    static IS_BROKEN: Cell<bool> = const { Cell::new(false) };
}

/// A stand-in for a function, which calls the real one with other arguments while it is broken.
macro_rules! faulty {
    ($name:literal, |$($argument:ident: $kind:ty),*| $($instead:expr),*) => {{
        unsafe extern "system" fn stand_in($($argument: $kind),*) {
            type Function = unsafe extern "system" fn($($kind),*);
            // SAFETY: the signature is OpenGL's, and no fault asks for more memory than the caller gave.
            unsafe {
                let real = std::mem::transmute::<*const c_void, Function>(REAL.get());
                if IS_BROKEN.get() { real($($instead),*) } else { real($($argument),*) }
            }
        }
        ($name, stand_in as *const c_void)
    }};
}

fn with_fault(context: &Headless, (broken, stand_in): (&str, *const c_void)) -> Gl {
    IS_BROKEN.set(false);
    let find = |name: &std::ffi::CStr| {
        let real = context.context.display().get_proc_address(name);
        if name.to_bytes() != broken.as_bytes() {
            return real;
        }
        REAL.set(real);
        stand_in
    };
    // SAFETY: the context is current.
    Arc::new(unsafe { glow::Context::from_loader_function_cstr(find) })
}

#[test]
fn a_broken_driver_is_an_error_that_names_the_cause_and_the_renderer() {
    let context = Headless::new().unwrap();
    let survey = Survey::new(ground().iter().map(|corners| corners.map(DVec3::into))).unwrap();
    let silent = faulty!(
        "glReadPixels",
        |x: i32, y: i32, w: i32, h: i32, f: u32, t: u32, p: *mut u8| x,
        y,
        0,
        0,
        f,
        t,
        p
    );
    let refused = faulty!(
        "glReadPixels",
        |x: i32, y: i32, w: i32, h: i32, f: u32, t: u32, p: *mut u8| x,
        y,
        w,
        h,
        0,
        t,
        p
    );
    let upload =
        faulty!("glBufferData", |t: u32, size: isize, p: *const u8, usage: u32| t, -1, p, usage);
    let stencil = faulty!("glStencilFunc", |test: u32, value: i32, mask: u32| test, 0, mask);
    let depth = faulty!("glDepthRange", |near: f64, far: f64| near, far / 2.0);
    let order = faulty!("glDepthFunc", |test: u32| glow::ALWAYS);
    for (fault, cause, is_seen_later) in [
        (silent, "reading the depth buffer gave nothing", true),
        (refused, "reading the depth buffer failed", true),
        (upload, "uploading triangles failed", true),
        (stencil, "test shot", false),
        (depth, "test shot", false),
        (order, "test shot", false),
    ] {
        let gl = with_fault(&context, fault);
        let mut capture = Capture::new(gl.clone()).unwrap();
        IS_BROKEN.set(true);
        let mut errors = vec![Capture::new(gl.clone()).err()];
        if is_seen_later {
            errors.push(
                zwalk::internals::capture_in_tiles(&mut capture, &survey, &Settings::MESH, 256)
                    .err(),
            );
        }
        for error in errors.into_iter().map(|error| error.expect(fault.0).to_string()) {
            assert!(error.contains(cause) && error.contains(&renderer_name(&gl)), "{error}");
        }
    }
}

#[test]
fn a_shader_that_fails_is_an_error_and_not_an_empty_sky() {
    let rig = Rig::new();
    let no_text = faulty!(
        "glShaderSource",
        |shader: u32, count: i32, text: *const u8, lengths: *const i32| shader,
        count,
        text,
        [0].as_ptr()
    );
    let (gl, size) = (&with_fault(&rig.context, no_text), UVec2::splat(16));
    let tiles = rig.tiles(level_of(&ground()), Settings::MESH);
    let prepared = Prepared::new(tiles.scene());
    let mut session = Session::new(gl, Options::default(), tiles, || prepared).unwrap();
    let (mut renderer, target) = (Renderer::new(gl).unwrap(), Target::colour(gl, size, 0).unwrap());
    IS_BROKEN.set(true);
    let frame = session.frame(size, 0.0, false);
    let drawn = renderer.draw(&mut session.picture, &frame, Quality::High, Some(&target), size);
    assert!(drawn.unwrap_err().to_string().contains("a shader does not compile"));
}

/// Mesa takes the renderer's name from this variable, and zwalk then treats it as a GPU.
pub const AS_A_GPU: (&str, &str) = ("force_gl_renderer", "GeForce");

#[test]
fn on_a_gpu_a_blocky_texture_stays_sharp() {
    use crate::mesh_formats::gltf_features::{add_attribute, image_uri};
    let shade = |x: u32, y: u32| image::Rgba([[0, 0, 0, 255], [255; 4]][(x + y) as usize % 2]);
    let chequer = image_uri(&image::RgbaImage::from_fn(8, 8, shade), image::ImageFormat::Png);
    let mut document = crate::mesh_formats::gltf(&chequer);
    document["nodes"] = json!([{ "mesh": 0 }]);
    add_attribute(&mut document, "TEXCOORD_0", 2, &[0.0, 0.0, 0.0, 1.0, 1.0, 0.0]);
    document["samplers"] = json!([{ "magFilter": glow::NEAREST }]);
    document["textures"][0]["sampler"] = 0.into();
    document["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
        "extensions": { "KHR_materials_unlit": {} }
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.gltf"), document.to_string()).unwrap();
    let [plain, gpu] = [None, Some(AS_A_GPU)].map(|variable| {
        let arguments = "shot a.gltf --unlit --size 160x90 --out a.png";
        let mut shot = crate::commands::command(folder.path(), arguments);
        assert!(shot.envs(variable).output().unwrap().status.success());
        image::open(folder.path().join("a.png")).unwrap().into_luma8()
    });
    let black = |picture: &image::GrayImage| picture.iter().filter(|&&shade| shade < 8).count();
    assert!(
        black(&plain) > 100 && black(&gpu) > black(&plain) * 9 / 10,
        "{} {}",
        black(&plain),
        black(&gpu)
    );
}

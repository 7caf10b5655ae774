//! The public API, used by a renderer that knows nothing of zwalk's levels.

mod baking;
mod parts;

use zwalk::glow::{self, HasContext};
use zwalk::{Capture, CaptureError, Layers, Settings, Survey, Walker, Wish};

use crate::assert_near;
use crate::support::Rig;

/// A floor, a wall of no thickness at x = 2, and a slope of 60 degrees at x = -2.
const TRIANGLES: [[[f32; 3]; 3]; 4] = [
    [[-9.0, 0.0, -9.0], [-9.0, 0.0, 19.0], [19.0, 0.0, -9.0]],
    [[2.0, 0.0, -9.0], [2.0, 0.0, 9.0], [2.0, 9.0, 0.0]],
    [[-2.0, 0.0, -9.0], [-2.0, 0.0, 9.0], [-5.0, 5.2, 0.0]],
    // Only the renderer is told of this step, which shows that the layers are of its drawing.
    [[-1.0, 0.25, 2.0], [0.0, 0.25, 6.0], [1.0, 0.25, 2.0]],
];

fn survey() -> Survey {
    Survey::new(TRIANGLES[..3].iter().map(|corners| corners.map(|corner| corner.map(f64::from))))
        .unwrap()
}

/// Returns a function that draws the triangles with a matrix.
fn renderer(gl: &glow::Context) -> impl Fn([f32; 16]) {
    let vertex = "#version 330 core\nlayout(location = 0) in vec3 at; uniform mat4 camera; void main() { gl_Position = camera * vec4(at, 1); }";
    // SAFETY: plain OpenGL on the current context.
    unsafe {
        let (program, array) = (gl.create_program().unwrap(), gl.create_vertex_array().unwrap());
        for (kind, source) in [
            (glow::VERTEX_SHADER, vertex),
            (glow::FRAGMENT_SHADER, "#version 330 core\nout vec4 c; void main() { c = vec4(1); }"),
        ] {
            let shader = gl.create_shader(kind).unwrap();
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        gl.bind_vertex_array(Some(array));
        gl.bind_buffer(glow::ARRAY_BUFFER, gl.create_buffer().ok());
        gl.buffer_data_u8_slice(
            glow::ARRAY_BUFFER,
            bytemuck::cast_slice(&TRIANGLES),
            glow::STATIC_DRAW,
        );
        gl.enable_vertex_attrib_array(0);
        gl.vertex_attrib_pointer_f32(0, 3, glow::FLOAT, false, 0, 0);
        move |camera| {
            gl.use_program(Some(program));
            gl.uniform_matrix_4_f32_slice(
                gl.get_uniform_location(program, "camera").as_ref(),
                false,
                &camera,
            );
            gl.bind_vertex_array(Some(array));
            gl.draw_arrays(glow::TRIANGLES, 0, 3 * TRIANGLES.len() as i32);
        }
    }
}

fn photograph(capture: &mut Capture, layers: &mut Layers, shots: usize, draw: &impl Fn([f32; 16])) {
    let survey = survey();
    let mut run = capture.begin(&survey, layers);
    for _ in 0..shots {
        let Some(shot) = run.before_render().unwrap() else { break };
        assert!(shot.bounds()[0][1] < shot.bounds()[1][1] && shot.layer() < 10);
        draw(shot.view_projection());
        run.after_render();
    }
}

fn walk(layers: &Layers, x: f64, z: f64) -> [f64; 3] {
    let mut walker = Walker::new(&Settings::MESH, [0.0; 3]).unwrap();
    (0..90).for_each(|_| walker.tick(layers, Wish::moving(x, z)));
    assert!(walker.is_grounded());
    walker.position()
}

fn assert_walkable(layers: &Layers) {
    assert!(layers.is_complete());
    assert_near!(walk(layers, 5.0, 0.0)[0], 1.7, 0.08);
    assert_near!(walk(layers, -5.0, 0.0)[1], 0.0, 0.001);
    assert_near!(walk(layers, 0.0, 2.0)[1], 0.25, 0.001);
}

#[test]
fn another_renderer_fills_the_layers_even_in_instalments() {
    let context = &Rig::new().context;
    let capture = &mut Capture::new(context.gl.clone()).unwrap();
    let (mut layers, draw) = (survey().layers(&Settings::MESH).unwrap(), renderer(&context.gl));
    let mut other = survey().layers(&Settings::MESH).unwrap();
    photograph(capture, &mut layers, 3, &draw);
    assert!(!layers.is_complete());
    // One shot a frame, with another level in between.
    for _ in 0..400 {
        photograph(capture, &mut layers, 1, &draw);
        photograph(capture, &mut other, 1, &draw);
    }
    assert_walkable(&layers);
    assert_walkable(&other);
}

#[test]
fn a_renderer_that_drops_its_draws_leaves_no_hole() {
    let context = &Rig::new().context;
    let capture = &mut Capture::new(context.gl.clone()).unwrap();
    let (draw, shots) = (renderer(&context.gl), std::cell::Cell::new(0));
    for kept in [0, 1, 2] {
        let mut layers = survey().layers(&Settings::MESH).unwrap();
        photograph(capture, &mut layers, usize::MAX, &|camera| {
            if shots.replace(shots.get() + 1) % 3 < kept {
                draw(camera);
            }
        });
        for (x, z) in [(1.0, -5.0), (-1.0, -5.0), (1.0, 0.5), (-1.0, 0.5)] {
            assert_near!(walk(&layers, x, z)[1], 0.0, 0.001, "with {kept} draws of 3");
        }
    }
}

fn captured(rig: &Rig) -> Layers {
    let mut layers = survey().layers(&Settings::MESH).unwrap();
    let capture = &mut Capture::new(rig.context.gl.clone()).unwrap();
    photograph(capture, &mut layers, usize::MAX, &renderer(&rig.context.gl));
    layers
}

#[test]
fn a_body_keeps_its_size_on_other_layers_or_is_told_that_it_cannot() {
    let layers = captured(&Rig::new());
    let mut quake = Walker::new(&Settings::QUAKE, [0.0; 3]).unwrap();
    (0..90).for_each(|_| quake.tick(&layers, Wish::moving(5.0, 0.0)));
    assert_near!(quake.position()[0], 2.0 - Settings::QUAKE.width() / 2.0, 0.04);
    assert!(quake.check(&layers).unwrap_err().to_string().contains("slope"));
    let check = |change: fn(&mut Settings)| {
        let mut settings = Settings::MESH;
        change(&mut settings);
        Walker::new(&settings, [0.0; 3]).unwrap().check(&layers).map_err(|error| error.to_string())
    };
    assert_eq!(check(|body| body.cell = 0.08), Ok(()));
    assert!(check(|body| body.cell = 0.5).unwrap_err().contains("cells across"));
    assert!(check(|body| (body.height, body.spacing) = (1.0, 0.5)).unwrap_err().contains("apart"));
}

#[test]
fn a_body_that_falls_off_the_level_never_lands() {
    let layers = captured(&Rig::new());
    let mut walker = Walker::new(&Settings::MESH, [50.0, 0.0, 0.0]).unwrap();
    for _ in 0..20_000 {
        let before = walker.position()[1];
        walker.tick(&layers, Wish::moving(1.0, 0.0));
        assert!(!walker.is_grounded() && walker.position()[1] < before);
    }
    assert!(walker.position()[1] < -1e6);
}

#[test]
fn a_tile_that_is_not_captured_is_solid() {
    let mut walker = Walker::new(&Settings::MESH, [0.0; 3]).unwrap();
    let layers = survey().layers(&Settings::MESH).unwrap();
    (0..60).for_each(|_| walker.tick(&layers, Wish::moving(3.0, 0.0)));
    assert_eq!(walker.position(), [0.0; 3]);
}

fn state(gl: &glow::Context) -> Vec<[f32; 4]> {
    use glow::*;
    let bindings = [
        DRAW_FRAMEBUFFER_BINDING,
        READ_FRAMEBUFFER_BINDING,
        CURRENT_PROGRAM,
        VERTEX_ARRAY_BINDING,
        ARRAY_BUFFER_BINDING,
        PIXEL_PACK_BUFFER_BINDING,
    ];
    let switches = [
        BLEND,
        CULL_FACE,
        DEPTH_TEST,
        SCISSOR_TEST,
        STENCIL_TEST,
        POLYGON_OFFSET_FILL,
        DEPTH_CLAMP,
        RASTERIZER_DISCARD,
    ];
    let values = [
        VIEWPORT,
        SCISSOR_BOX,
        DEPTH_FUNC,
        DEPTH_WRITEMASK,
        DEPTH_RANGE,
        DEPTH_CLEAR_VALUE,
        FRONT_FACE,
        CULL_FACE_MODE,
        POLYGON_MODE,
    ];
    let rest = [
        STENCIL_FUNC,
        STENCIL_REF,
        STENCIL_WRITEMASK,
        STENCIL_BACK_PASS_DEPTH_PASS,
        PACK_ROW_LENGTH,
        PACK_ALIGNMENT,
        RENDERBUFFER_BINDING,
    ];
    let read = |name| {
        let mut value = [0.0; 4];
        // SAFETY: no parameter here has more than four values.
        unsafe { gl.get_parameter_f32_slice(name, &mut value) };
        value
    };
    bindings.into_iter().chain(switches).chain(values).chain(rest).map(read).collect()
}

#[test]
fn the_loop_neither_minds_nor_changes_the_callers_state() {
    let rig = Rig::new();
    let (gl, draw) = (&rig.context.gl, renderer(&rig.context.gl));
    // SAFETY: plain state changes.
    unsafe {
        [
            glow::BLEND,
            glow::CULL_FACE,
            glow::SCISSOR_TEST,
            glow::POLYGON_OFFSET_FILL,
            glow::DEPTH_CLAMP,
            glow::RASTERIZER_DISCARD,
        ]
        .into_iter()
        .for_each(|switch| gl.enable(switch));
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, gl.create_framebuffer().ok());
        gl.bind_buffer(glow::PIXEL_PACK_BUFFER, gl.create_buffer().ok());
        gl.viewport(1, 2, 3, 4);
        gl.scissor(4, 3, 2, 1);
        gl.depth_func(glow::GREATER);
        gl.depth_mask(false);
        gl.depth_range_f64(0.25, 0.5);
        gl.clear_depth_f64(0.0);
        gl.front_face(glow::CW);
        gl.polygon_mode(glow::FRONT_AND_BACK, glow::LINE);
        gl.stencil_func(glow::NEVER, 0, 3);
        gl.stencil_mask(0);
        gl.pixel_store_i32(glow::PACK_ROW_LENGTH, 7);
    }
    let (before, mut layers) = (state(gl), survey().layers(&Settings::MESH).unwrap());
    photograph(&mut Capture::new(gl.clone()).unwrap(), &mut layers, usize::MAX, &draw);
    assert_eq!(state(gl), before);
    // SAFETY: takes no arguments.
    assert_eq!(unsafe { gl.get_error() }, glow::NO_ERROR);
    assert_walkable(&layers);
}

#[test]
#[cfg(target_os = "linux")]
fn reversed_depth_and_a_flipped_origin_give_the_same_layers() {
    use glutin::api::egl::{device::Device, display::Display};
    use glutin::display::GlDisplay;
    let (rig, device) = (Rig::new(), Device::query_devices().unwrap().next().unwrap());
    // SAFETY: no native display is involved.
    let display = unsafe { Display::with_device(&device, None) }.unwrap();
    let address = display.get_proc_address(c"glClipControl");
    assert!(!address.is_null());
    // SAFETY: that is the function's signature, and its context is current.
    let clip_control: extern "system" fn(u32, u32) = unsafe { std::mem::transmute(address) };
    for origin in [glow::LOWER_LEFT, glow::UPPER_LEFT] {
        clip_control(origin, glow::ZERO_TO_ONE);
        assert_walkable(&captured(&rig));
    }
}

#[test]
fn bad_arguments_are_errors() {
    assert!(matches!(Survey::new([]), Err(CaptureError::NothingSolid)));
    assert!(matches!(
        Survey::new([[[0.0; 3]; 3], [[f64::NAN; 3]; 3]]),
        Err(CaptureError::OutOfRange(1))
    ));
    let mut settings = Settings::MESH;
    settings.spacing = 1.41;
    assert!(matches!(survey().layers(&settings), Err(CaptureError::Settings(_))));
    assert!(Walker::new(&settings, [0.0; 3]).is_err());
}

#[test]
fn a_body_tells_its_velocity_and_what_it_met() {
    let layers = captured(&Rig::new());
    let mut body = Walker::new(&Settings::MESH, [0.0, 0.8, -3.0]).unwrap();
    let landings = Vec::from_iter((0..40).filter_map(|_| {
        body.tick(&layers, Wish::moving(1.0, 0.0));
        body.contacts().landing
    }));
    assert!(matches!(landings[..], [speed] if (speed - 5.7).abs() < 0.3), "{landings:?}");
    assert_near!(body.velocity()[0], 1.0, 1e-9);
    assert!(body.contacts().floor && body.contacts().wall.is_none());
    (0..60).for_each(|_| body.tick(&layers, Wish::moving(3.0, 2.0)));
    let ([x, y, z], normal) = (body.velocity(), body.contacts().wall.unwrap());
    assert!(x.abs() < 0.3 && y == 0.0 && (z - 2.0).abs() < 0.2 && normal[0] < -0.99);
    body.tick(&layers, Wish::default().jumping(true));
    assert!(body.velocity()[1] > 5.0 && !body.contacts().floor && !body.contacts().ceiling);
}

#[test]
fn a_sweep_ends_at_the_first_wall_or_floor() {
    let layers = captured(&Rig::new());
    let from = [0.0, 1.0, -2.0];
    for radius in [0.0, 0.3] {
        assert_near!(layers.sweep(from, [1e9, 1.0, -2.0], radius).unwrap(), 2.0 - radius, 0.07);
        assert_near!(layers.sweep(from, [0.0, -5.0, -2.0], radius).unwrap(), 1.0 - radius, 0.002);
        assert_near!(
            layers.sweep(from, [-9.0, 1.0, -2.0], radius).unwrap(),
            2.58 - 1.58 * radius,
            0.07
        );
        assert_eq!(layers.sweep(from, [1.0, 1e6, 1e6], radius), None);
        assert_eq!(layers.sweep(from, [f64::NAN; 3], radius), None);
    }
    assert_eq!(layers.sweep([0.0, 0.1, -2.0], from, 0.3), Some(0.0));
}

#[test]
fn many_bodies_go_as_each_does_alone() {
    let layers = captured(&Rig::new());
    let wish = |number: usize| Wish::moving((number as f64).cos() * 3.0, (number as f64).sin());
    let mut bodies = vec![Walker::new(&Settings::MESH, [0.0; 3]).unwrap(); 700];
    (0..90).for_each(|_| Walker::tick_many(&mut bodies, &layers, |number, _| wish(number)));
    for (number, body) in bodies.iter().enumerate() {
        let mut alone = Walker::new(&Settings::MESH, [0.0; 3]).unwrap();
        (0..90).for_each(|_| alone.tick(&layers, wish(number)));
        assert_eq!(body.position(), alone.position());
    }
}

//! Georgy Moshkin's CDNR-1 demo in one file, on zwalk's public API: `cargo run --example cdnr1`.
//!
//! The level has no collision mesh. Before the first step it is photographed from above, from a series
//! of heights, and each picture's depth buffer is kept as a *layer*. From then on the body reads only
//! those pictures. The method is in `photograph`, `current_layer`, `walk` and `red_marks`, which come
//! first. The rest is a level, a renderer and a window, for which your game has its own.

use std::{collections::HashSet, sync::Arc, time::Instant};

use glam::camera::rh::{proj::opengl::perspective, view::look_at_mat4};
use glam::{DVec3, Mat4, Quat, Vec3, vec3};
use glutin::context::{ContextAttributesBuilder, PossiblyCurrentContext};
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin::{display::GetGlDisplay, prelude::*};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey::Code};
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{Window, WindowId};
use zwalk::glow::{self, HasContext};
use zwalk::{Capture, Layers, Mode, Settings, Survey, TICK, Walker, Wish};

type Gl = Arc<glow::Context>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The level from above, with north at the top. `#` is a partition, `t` a table and `O` a pillar. The
/// digits are the steps of a spiral stair, `=` is a bridge over the floor, and `+` is a terrace.
const PLAN: [&str; 10] = [
    "##############",
    "#........++++#",
    "#.678====++++#",
    "#.5O1....++++#",
    "#.432........#",
    "#........#...#",
    "#..t..t..#.t.#",
    "#........#...#",
    "#............#",
    "##############",
];
/// These are in metres: the side of a square of the plan, and the rise of one step of the stair.
const SQUARE: f32 = 1.4;
const RISE: f32 = 0.3;
const KEYS: &str = "The arrows walk, L hides the marks, and Esc quits.";
const START: [f64; 3] = [7.7, 0.0, 11.0];
/// The original's speeds, in metres and in radians a second.
const WALKING: f32 = 2.2;
const TURNING: f32 = 220_f32.to_radians();

/// Makes the layers. zwalk aims the camera and keeps the depths, and the drawing is left to us.
fn photograph(level: &Mesh, painter: &Painter, settings: &Settings) -> Result<Layers> {
    // The survey finds how high and how wide the level is, and which shots would show nothing.
    let survey = Survey::new(level.triangles())?;
    let mut layers = survey.layers(settings)?;
    let mut capture = Capture::new(painter.gl.clone())?;
    let mut run = capture.begin(&survey, &mut layers);
    // Each shot looks straight down at one square of one layer, through an orthographic camera.
    while let Some(shot) = run.before_render()? {
        painter.draw(level, Mat4::from_cols_array(&shot.view_projection()));
        run.after_render();
    }
    // Dropping the run gives us our OpenGL state back.
    drop(run);
    Ok(layers)
}

/// The body reads one layer at a time: the lowest that is more than a step above its feet. A layer does
/// not show what is higher than itself, so a bridge is not in the way until you have climbed to it.
fn current_layer(layers: &Layers, walker: &Walker, settings: &Settings) -> usize {
    layers.find_good_layer(walker.position()[1] + settings.step)
}

/// One tick of the classic walker, which does this:
///
/// 1. It moves as it is asked to, and lays a circle of cells on the current layer.
/// 2. A cell blocks if its depth differs from that at the centre by more than a step.
/// 3. Each blocking cell pushes the circle by a fortieth of its *anti-vector*, which is the shortest move
///    that would take the circle off that cell. This is repeated until no cell blocks.
/// 4. It puts its feet at the height that the layer has at the centre.
fn walk(layers: &Layers, walker: &mut Walker, velocity: Vec3) {
    walker.tick(layers, Wish::moving(velocity.x.into(), velocity.z.into()));
}

/// A red mark on every tenth cell of a layer, at the height that its picture has there.
fn red_marks(layers: &Layers, layer: usize, settings: &Settings) -> Vec<Vertex> {
    let (mut marks, pitch) = (Vec::new(), 10.0 * settings.cell);
    let places = |squares: usize| {
        let end = squares as f64 * f64::from(SQUARE);
        (0..).map(move |number| (f64::from(number) + 0.25) * pitch).take_while(move |&at| at < end)
    };
    for x in places(PLAN[0].len()) {
        for z in places(PLAN.len()) {
            let Some(y) = layers.surface_height(layer, x, z) else { continue };
            marks.extend(block(DVec3::new(x, y, z).as_vec3(), vec3(0.06, 0.03, 0.06), Vec3::X));
        }
    }
    marks
}

struct Demo {
    settings: Settings,
    layers: Layers,
    walker: Walker,
    /// The way that the body faces, in radians to the left of north.
    yaw: f32,
    /// The camera and the figure's feet, which both ease towards their places.
    eye: Vec3,
    feet: Vec3,
    /// The time that has passed and is not walked yet, in seconds.
    owed: f64,
    held: HashSet<KeyCode>,
    shows_marks: bool,
    level: Mesh,
    figure: Mesh,
    /// The red marks of each layer.
    marks: Vec<Mesh>,
    painter: Painter,
}

impl Demo {
    fn new(gl: Gl) -> Result<Self> {
        // Classic mode is the method as it was published: it has no gravity, and a drop is a wall.
        let mut settings = Settings::MESH;
        settings.mode = Mode::Classic;
        let painter = Painter::new(gl)?;
        let level = painter.upload(level())?;
        let layers = photograph(&level, &painter, &settings)?;
        let marks = (0..layers.count()).map(|it| painter.upload(red_marks(&layers, it, &settings)));
        let feet = DVec3::from(START).as_vec3();
        Ok(Self {
            marks: marks.collect::<Result<_>>()?,
            figure: painter.upload(figure())?,
            walker: Walker::new(&settings, START)?,
            eye: feet + vec3(0.0, 9.0, 9.0),
            yaw: 0.0,
            owed: 0.0,
            held: HashSet::new(),
            shows_marks: true,
            settings,
            layers,
            feet,
            level,
            painter,
        })
    }

    fn press(&mut self, key: KeyCode) {
        let is_new = self.held.insert(key);
        self.shows_marks ^= is_new && key == KeyCode::KeyL;
    }

    /// Turns the keys into ticks of a sixtieth of a second each.
    fn advance(&mut self, seconds: f64) {
        let held = &self.held;
        let axis = |more, less| f32::from(held.contains(&more)) - f32::from(held.contains(&less));
        self.owed += seconds.min(0.25);
        while self.owed >= TICK {
            self.owed -= TICK;
            self.yaw += axis(KeyCode::ArrowLeft, KeyCode::ArrowRight) * TURNING * TICK as f32;
            let ahead = Quat::from_rotation_y(self.yaw) * Vec3::NEG_Z;
            let velocity = ahead * axis(KeyCode::ArrowUp, KeyCode::ArrowDown) * WALKING;
            walk(&self.layers, &mut self.walker, velocity);

            let feet = DVec3::from(self.walker.position()).as_vec3();
            self.feet = feet.with_y(self.feet.lerp(feet, 10.0 * TICK as f32).y);
            self.eye = self.eye.lerp(feet - ahead * 5.5 + Vec3::Y * 4.0, 2.0 * TICK as f32);
        }
    }

    fn layer(&self) -> usize {
        current_layer(&self.layers, &self.walker, &self.settings)
    }

    fn draw(&self, [width, height]: [i32; 2]) {
        let lens =
            perspective(45_f32.to_radians(), width as f32 / height.max(1) as f32, 0.1, 100.0);
        let camera = lens * look_at_mat4(self.eye, self.feet + Vec3::Y * 1.5, Vec3::Y);
        let stance = Mat4::from_rotation_translation(Quat::from_rotation_y(self.yaw), self.feet);
        self.painter.clear(width, height);
        self.painter.draw(&self.level, camera);
        self.painter.draw(&self.figure, camera * stance);
        if self.shows_marks {
            self.painter.draw(&self.marks[self.layer()], camera);
        }
    }
}

// The level and the figure are made of blocks.

/// A position and a colour.
type Vertex = [Vec3; 2];

fn level() -> Vec<Vertex> {
    let mut vertices = Vec::new();
    for (z, row) in PLAN.iter().enumerate() {
        for (x, sign) in row.chars().enumerate() {
            let shade = if (x + z) % 2 == 0 { 1.0 } else { 0.93 };
            let mut add = |bottom: f32, top: f32, colour: Vec3| {
                let foot = vec3((x as f32 + 0.5) * SQUARE, bottom, (z as f32 + 0.5) * SQUARE);
                vertices.extend(block(foot, vec3(SQUARE, top - bottom, SQUARE), colour * shade));
            };
            // An upright face has no area from above, so a layer cannot see a wall that is higher than
            // itself. We lay no floor under tall things: the layer then shows a hole, and holes block.
            let (top, colour) = match (sign, sign.to_digit(10)) {
                (_, Some(steps)) => (steps as f32 * RISE, vec3(0.62, 0.72, 0.8)),
                ('+', _) => (8.0 * RISE, vec3(0.56, 0.74, 0.5)),
                ('O', _) => (3.2, vec3(0.92, 0.92, 0.9)),
                ('#', _) => (0.9, vec3(0.76, 0.52, 0.42)),
                ('t', _) => (0.7, vec3(0.6, 0.44, 0.28)),
                _ => (0.0, vec3(0.88, 0.85, 0.76)),
            };
            add(-0.1, top, colour);
            if sign == '=' {
                add(8.0 * RISE - 0.15, 8.0 * RISE, vec3(0.8, 0.64, 0.4));
            }
        }
    }
    vertices
}

fn figure() -> Vec<Vertex> {
    let legs =
        [-0.1, 0.1].map(|x| block(Vec3::X * x, vec3(0.16, 0.8, 0.18), vec3(0.2, 0.24, 0.36)));
    let trunk = block(Vec3::Y * 0.8, vec3(0.48, 0.65, 0.26), vec3(0.15, 0.5, 0.75));
    let head = block(vec3(0.0, 1.48, -0.03), Vec3::splat(0.26), vec3(0.93, 0.74, 0.6));
    [legs.concat(), trunk, head].concat()
}

/// The triangles of a block that stands on `foot`. They are counter-clockwise from outside, since the
/// classic capture leaves out back faces.
fn block(foot: Vec3, size: Vec3, colour: Vec3) -> Vec<Vertex> {
    let face = |out: Vec3| {
        let across = vec3(out.y, out.z, out.x);
        let (up, light) = (out.cross(across), 0.78 + out.dot(vec3(0.12, 0.22, 0.05)));
        let corners =
            [-across - up, across - up, across + up, -across - up, across + up, up - across];
        corners.map(|corner| [foot + (out + corner + Vec3::Y) * size / 2.0, colour * light])
    };
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).flat_map(face).collect()
}

// The renderer draws the level for the eye and for the capture alike.

struct Mesh {
    vertices: Vec<Vertex>,
    array: glow::VertexArray,
}

impl Mesh {
    fn triangles(&self) -> impl Iterator<Item = [[f64; 3]; 3]> {
        let position = |[at, _]: Vertex| at.as_dvec3().to_array();
        self.vertices.as_chunks().0.iter().map(move |corners| corners.map(position))
    }
}

struct Painter {
    gl: Gl,
    program: glow::Program,
}

const SHADERS: [(u32, &str); 2] = [
    (
        glow::VERTEX_SHADER,
        "layout(location = 0) in vec3 at; layout(location = 1) in vec3 colour; out vec3 tint;
        uniform mat4 camera; void main() { tint = colour; gl_Position = camera * vec4(at, 1); }",
    ),
    (glow::FRAGMENT_SHADER, "in vec3 tint; out vec4 pixel; void main() { pixel = vec4(tint, 1); }"),
];

// SAFETY, for each block below: the context is current, and every object is that context's own.
impl Painter {
    fn new(gl: Gl) -> Result<Self> {
        unsafe {
            let program = gl.create_program()?;
            for (kind, source) in SHADERS {
                let shader = gl.create_shader(kind)?;
                gl.shader_source(shader, &format!("#version 330 core\n{source}"));
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(gl.get_program_info_log(program).into());
            }
            gl.enable(glow::DEPTH_TEST);
            gl.enable(glow::CULL_FACE);
            Ok(Self { gl, program })
        }
    }

    fn upload(&self, vertices: Vec<Vertex>) -> Result<Mesh> {
        let (gl, bytes) = (&self.gl, bytemuck::cast_slice(&vertices));
        unsafe {
            let array = gl.create_vertex_array()?;
            gl.bind_vertex_array(Some(array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(gl.create_buffer()?));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STATIC_DRAW);
            for (location, offset) in [(0, 0), (1, size_of::<Vec3>() as i32)] {
                let stride = size_of::<Vertex>() as i32;
                gl.enable_vertex_attrib_array(location);
                gl.vertex_attrib_pointer_f32(location, 3, glow::FLOAT, false, stride, offset);
            }
            Ok(Mesh { vertices, array })
        }
    }

    fn clear(&self, width: i32, height: i32) {
        unsafe {
            self.gl.viewport(0, 0, width, height);
            self.gl.clear_color(0.62, 0.76, 0.9, 1.0);
            self.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }

    fn draw(&self, mesh: &Mesh, camera: Mat4) {
        let gl = &self.gl;
        unsafe {
            gl.use_program(Some(self.program));
            let uniform = gl.get_uniform_location(self.program, "camera");
            gl.uniform_matrix_4_f32_slice(uniform.as_ref(), false, &camera.to_cols_array());
            gl.bind_vertex_array(Some(mesh.array));
            gl.draw_arrays(glow::TRIANGLES, 0, mesh.vertices.len() as i32);
        }
    }
}

// The window gives the demo its keys and its frames.

struct Screen {
    demo: Demo,
    last_frame: Instant,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    window: Window,
}

impl winit::application::ApplicationHandler for Screen {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Self { demo, last_frame, surface, context, window } = self;
        match event {
            WindowEvent::RedrawRequested => {
                demo.advance(std::mem::replace(last_frame, Instant::now()).elapsed().as_secs_f64());
                demo.draw(window.inner_size().into());
                let (layer, [x, y, z]) = (demo.layer(), demo.walker.position());
                window.set_title(&format!("CDNR-1: layer {layer} at {x:.1} {y:.1} {z:.1}. {KEYS}"));
                _ = surface.swap_buffers(context);
                window.request_redraw();
            }
            WindowEvent::KeyboardInput { event, .. } => match event.physical_key {
                Code(KeyCode::Escape) => events.exit(),
                Code(key) if event.state.is_pressed() => demo.press(key),
                key => demo.held.retain(|&held| key != held),
            },
            WindowEvent::Resized(_) => window.resize_surface(surface, context),
            WindowEvent::CloseRequested => events.exit(),
            _ => {}
        }
    }
}

fn main() -> Result<()> {
    let events = EventLoop::new()?;
    let (window, config) = DisplayBuilder::new()
        .with_window_attributes(Some(Window::default_attributes()))
        .build(&events, Default::default(), |mut all| all.next().expect("a pixel format"))?;
    let (window, display) = (window.ok_or("no window was made")?, config.display());
    // glutin asks for OpenGL 3.3 by default, which is what zwalk needs.
    let wanted = ContextAttributesBuilder::new().build(Some(window.window_handle()?.as_raw()));
    let canvas = window.build_surface_attributes(Default::default())?;
    // SAFETY: the window is dropped last, and the functions are loaded once the context is current.
    let (surface, context, gl) = unsafe {
        let surface = display.create_window_surface(&config, &canvas)?;
        let context = display.create_context(&config, &wanted)?.make_current(&surface)?;
        (
            surface,
            context,
            glow::Context::from_loader_function_cstr(|it| display.get_proc_address(it)),
        )
    };
    _ = surface.set_swap_interval(&context, SwapInterval::Wait(std::num::NonZeroU32::MIN));
    let (demo, last_frame) = (Demo::new(Arc::new(gl))?, Instant::now());
    Ok(events.run_app(&mut Screen { demo, last_frame, surface, context, window })?)
}

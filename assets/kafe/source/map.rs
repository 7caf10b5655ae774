//! Brushes and entities, written as a Valve 220 `.map`.

use std::f64::consts::TAU;
use std::fmt::Write;

use glam::{DVec2, DVec3, Vec3Swizzles};

pub const UNITS_PER_METRE: f64 = 32.0;
/// File units in a texel: a texture of 256 covers 2 m.
const TEXEL: f64 = 0.25;
const WORLDSPAWN: [(&str, &str); 10] = [
    ("classname", "worldspawn"),
    ("mapversion", "220"),
    ("message", "Kafe Krug"),
    ("_tb_textures", "textures"),
    ("_zwalk_preset", "mesh"),
    ("_sunlight", "330"),
    ("_sunlight_mangle", "122 -36 0"),
    ("_sunlight_color", "255 240 214"),
    ("_sunlight2", "135"),
    ("_sunlight2_color", "205 224 255"),
];

/// The least and the greatest coordinate along one axis.
pub type Span = [f64; 2];

pub fn around(centre: f64, width: f64) -> Span {
    [centre - width / 2.0, centre + width / 2.0]
}

/// A convex solid, as three points on each of its faces.
#[derive(Clone)]
pub struct Brush {
    faces: Vec<([DVec3; 3], &'static str)>,
    inside: DVec3,
    /// One face's texture, by the way it faces, stretched once over it: its size in texels.
    fitted: Option<(DVec3, DVec2)>,
    corners: Vec<DVec3>,
}

impl Brush {
    /// The solid between two rings with as many corners.
    pub fn between(bottom: &[DVec3], top: &[DVec3], texture: &'static str) -> Self {
        let count = bottom.len();
        let cap = |ring: &[DVec3]| [ring[0], ring[count / 3], ring[2 * count / 3]];
        let sides = (0..count).map(|at| [bottom[at], bottom[(at + 1) % count], top[at]]);
        let corners = [bottom, top].concat();
        Self {
            faces: sides.chain([cap(bottom), cap(top)]).map(|points| (points, texture)).collect(),
            inside: corners.iter().sum::<DVec3>() / corners.len() as f64,
            fitted: None,
            corners,
        }
    }

    pub fn prism(plan: &[DVec2], y: Span, texture: &'static str) -> Self {
        let ring = |y| Vec::from_iter(plan.iter().map(|at| at.extend(y).xzy()));
        Self::between(&ring(y[0]), &ring(y[1]), texture)
    }

    pub fn block(x: Span, y: Span, z: Span, texture: &'static str) -> Self {
        Self::prism(
            &[(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, k)| DVec2::new(x[i], z[k])),
            y,
            texture,
        )
    }

    /// A cylinder or a cut cone, with its radius at the bottom and at the top.
    pub fn round(centre: DVec2, radii: Span, y: Span, sides: u32, texture: &'static str) -> Self {
        let ring = |end: usize| {
            let corner = |side| {
                centre
                    + DVec2::from_angle(TAU * (f64::from(side) + 0.5) / f64::from(sides))
                        * radii[end]
            };
            Vec::from_iter((0..sides).map(|side| corner(side).extend(y[end]).xzy()))
        };
        Self::between(&ring(0), &ring(1), texture)
    }

    /// A bar with upright sides, whose top runs from `from` to `to`.
    pub fn bar(from: DVec3, to: DVec3, width: f64, depth: f64, texture: &'static str) -> Self {
        let aside = (to - from).cross(DVec3::Y).normalize() * width / 2.0;
        let top = [from - aside, from + aside, to + aside, to - aside];
        Self::between(&top.map(|corner| corner - DVec3::Y * depth), &top, texture)
    }

    /// Gives the faces that look along `direction` another texture.
    pub fn facing(mut self, direction: DVec3, texture: &'static str) -> Self {
        for at in 0..self.faces.len() {
            if self.normal(self.faces[at].0).dot(direction) > 0.7 {
                self.faces[at].1 = texture;
            }
        }
        self
    }

    pub fn topped(self, texture: &'static str) -> Self {
        self.facing(DVec3::Y, texture)
    }

    /// The same, with a picture of `size` texels stretched once over the face.
    pub fn showing(self, direction: DVec3, texture: &'static str, size: [u32; 2]) -> Self {
        Self {
            fitted: Some((direction, DVec2::from(size.map(f64::from)))),
            ..self.facing(direction, texture)
        }
    }

    /// Turns it about the origin by `degrees`, anticlockwise from above, and then moves it.
    pub fn placed(mut self, at: DVec3, degrees: f64) -> Self {
        let place = |point: &mut DVec3| *point = point.rotate_y(degrees.to_radians()) + at;
        self.faces
            .iter_mut()
            .flat_map(|face| &mut face.0)
            .chain(&mut self.corners)
            .chain([&mut self.inside])
            .for_each(place);
        self.fitted
            .iter_mut()
            .for_each(|fitted| fitted.0 = fitted.0.rotate_y(degrees.to_radians()));
        self
    }

    fn normal(&self, [a, b, c]: [DVec3; 3]) -> DVec3 {
        let normal = (b - a).cross(c - a).normalize();
        normal * normal.dot(a - self.inside).signum()
    }

    fn write(&self, out: &mut String) -> std::fmt::Result {
        out.push_str("{\n");
        for &(mut points, texture) in &self.faces {
            let normal = self.normal(points);
            if (points[0] - points[1]).cross(points[2] - points[1]).dot(normal) < 0.0 {
                points.swap(0, 2);
            }
            points
                .iter()
                .try_for_each(|&point| write!(out, "( {} ) ", in_file(point * UNITS_PER_METRE)))?;
            let across =
                if normal.y.abs() > 0.7 { DVec3::X } else { DVec3::Y.cross(normal).normalize() };
            let axes = [across, if normal.y.abs() > 0.7 { DVec3::Z } else { DVec3::NEG_Y }];
            let fitted = self.fitted.filter(|fitted| fitted.0.dot(normal) > 0.7);
            let [(shift_u, scale_u), (shift_v, scale_v)] = [0, 1].map(|axis| {
                let along =
                    self.corners.iter().map(|corner| corner.dot(axes[axis]) * UNITS_PER_METRE);
                let (least, most) =
                    (along.clone().fold(f64::MAX, f64::min), along.fold(f64::MIN, f64::max));
                let scale = fitted.map_or(TEXEL, |fitted| (most - least) / fitted.1[axis]);
                (number(fitted.map_or(0.0, |_| -least / scale)), (scale * 1e6).round() / 1e6)
            });
            let [u, v] = axes.map(in_file);
            writeln!(out, "{texture} [ {u} {shift_u} ] [ {v} {shift_v} ] 0 {scale_u} {scale_v}")?;
        }
        writeln!(out, "}}")
    }
}

fn number(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}

fn in_file(point: DVec3) -> String {
    format!("{} {} {}", number(point.x), number(-point.z), number(point.y))
}

type Entity = (Vec<(&'static str, String)>, Vec<Brush>);

#[derive(Default)]
pub struct Map {
    solid: Vec<Brush>,
    decor: Vec<Brush>,
    entities: Vec<Entity>,
}

impl Map {
    pub fn add(&mut self, brushes: impl IntoIterator<Item = Brush>) {
        self.solid.extend(brushes);
    }

    pub fn block(&mut self, x: Span, y: Span, z: Span, texture: &'static str) {
        self.solid.push(Brush::block(x, y, z, texture));
    }

    /// Adds things that are seen and do not block.
    pub fn decorate(&mut self, brushes: impl IntoIterator<Item = Brush>) {
        self.decor.extend(brushes);
    }

    pub fn entity(&mut self, keys: &[(&'static str, &str)], brushes: Vec<Brush>) {
        self.entities
            .push((keys.iter().map(|&(key, value)| (key, value.into())).collect(), brushes));
    }

    pub fn point(&mut self, class: &str, at: DVec3, keys: &[(&'static str, &str)]) {
        let origin = in_file(at * UNITS_PER_METRE);
        self.entity(&[&[("classname", class), ("origin", &origin)], keys].concat(), Vec::new());
    }

    /// A warm lamp whose light has faded out `reach` metres away.
    pub fn light(&mut self, at: DVec3, strength: f64, reach: f64) {
        let wait = number(strength / (reach * UNITS_PER_METRE)).to_string();
        self.point(
            "light",
            at,
            &[("light", &strength.to_string()), ("wait", &wait), ("_color", "255 222 178")],
        );
    }

    pub fn text(mut self) -> String {
        let mut out =
            "// Game: Generic\n// Format: Valve\n// Written by `cargo run --example kafe`.\n"
                .to_owned();
        let (solid, decor, others) = (
            std::mem::take(&mut self.solid),
            std::mem::take(&mut self.decor),
            std::mem::take(&mut self.entities),
        );
        self.entity(&WORLDSPAWN, solid);
        self.entity(&[("classname", "func_illusionary")], decor);
        for (keys, brushes) in self.entities.iter().chain(&others) {
            out.push_str("{\n");
            out.extend(keys.iter().map(|(key, value)| format!("\"{key}\" \"{value}\"\n")));
            brushes
                .iter()
                .try_for_each(|brush| brush.write(&mut out))
                .expect("a string takes any text");
            out.push_str("}\n");
        }
        out
    }
}

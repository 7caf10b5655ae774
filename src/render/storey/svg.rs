//! A plan as a drawing to scale. Lengths on the page are millimetres.

use std::fmt::{self, Write};

use egui::Color32;
use glam::{DVec2, IVec2, Vec3Swizzles, dvec2};

use super::contours::{contours, simplified};
use super::frame::{AXES, Ruler, round_up};
use super::{Sheet, colour_of};
use crate::error::harmless;
use crate::explore::Access;
use crate::explore::plan::Shown;
use crate::level::units::{FileUnits, rounded};
use crate::render::palette;

/// The plan is given a round scale at which it fits in this much.
const MOST_PLAN: DVec2 = dvec2(380.0, 380.0);
const LARGEST_SCALE: f64 = 50.0;
/// The page is at least this wide, for its text.
const LEAST_WIDTH: f64 = 210.0;
const MARGIN: f64 = 12.0;
/// The space beside the plan for its coordinates.
const GUTTER: f64 = 8.0;
const LINE: f64 = 5.0;
const PIN: f64 = 2.2;
/// A barrier's pin and size take about this much of the page.
const TAG: DVec2 = dvec2(23.0, 5.0);
/// A level's name is cut to this many characters.
const LONGEST_TITLE: usize = 60;
const INK: Color32 = Color32::from_gray(30);
const LEDGE: Color32 = Color32::from_gray(110);

/// What is filled, in the order of drawing, with its name in the drawing and in the legend.
const FILLS: [(Shown, &str, &str); 6] = [
    (Shown::Floor(Access::NotReached), "not-reached", "not reached"),
    (Shown::BehindBarrier, "person-only", "only a person reaches"),
    (Shown::Floor(Access::OneWay), "no-way-back", "no way back"),
    (Shown::Floor(Access::Reached), "reached", "reached"),
    (Shown::Furniture, "furniture", "furniture"),
    (Shown::Wall, "walls", "wall"),
];

struct Page<'a> {
    sheet: &'a Sheet<'a>,
    units: FileUnits,
    /// The plan's corners in the world, where it lies on the page, and its millimetres for a metre.
    corners: [DVec2; 2],
    at: DVec2,
    scale: f64,
    /// What the legend has to explain: a symbol that is drawn round the origin, and its meaning.
    legend: Vec<(String, &'static str)>,
    out: String,
}

/// Text as XML holds it. A level's own words stay words.
fn escaped(text: &str) -> String {
    let text = harmless(text)
        .replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn hex(colour: Color32) -> String {
    colour.to_hex()[..7].into()
}

fn number(value: f64) -> String {
    rounded(value, 2)
}

fn point(at: DVec2) -> String {
    format!("{} {}", number(at.x), number(at.y))
}

/// The attributes that fill and outline a part of the plan. Paper wants paler colours than a screen.
fn style_of(shown: Shown) -> String {
    let pale = |share| colour_of(shown).lerp_to_gamma(Color32::WHITE, share);
    let (fill, stroke) = match shown {
        Shown::Wall => (Color32::from_gray(150), INK),
        Shown::Furniture => (Color32::from_gray(232), LEDGE),
        Shown::Floor(Access::NotReached) => (pale(0.45), pale(0.45)),
        _ => (pale(0.5), pale(0.5)),
    };
    format!(r#"fill="{}" stroke="{}" stroke-width="0.18""#, hex(fill), hex(stroke))
}

impl Sheet<'_> {
    pub fn svg(&self) -> String {
        let area = self.area();
        let corners = [area.min, area.max + 1].map(|it| it.as_dvec2() * self.plan.side);
        let least = (1000.0 * (corners[1] - corners[0]) / MOST_PLAN).max_element();
        let at = dvec2(MARGIN + GUTTER, MARGIN + GUTTER + LINE * (1.0 + self.summary.len() as f64));
        let (units, scale) =
            (FileUnits::of(self.level), 1000.0 / round_up(least.max(LARGEST_SCALE)));
        let mut page =
            Page { sheet: self, units, corners, at, scale, legend: Vec::new(), out: String::new() };
        let size = page.draw().unwrap_or_default();
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}mm\" height=\"{}mm\" viewBox=\"0 0 {}\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"3\" fill=\"{}\" stroke-linejoin=\"round\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
            number(size.x),
            number(size.y),
            point(size),
            hex(INK),
            page.out,
        )
    }
}

impl Page<'_> {
    fn place(&self, point: DVec2) -> DVec2 {
        self.at + (point - self.corners[0]) * self.scale
    }

    fn text(&mut self, at: DVec2, attributes: &str, text: &str) -> fmt::Result {
        let ([x, y], text) = (at.to_array().map(number), escaped(text));
        writeln!(self.out, r#"<text x="{x}" y="{y}"{attributes}>{text}</text>"#)
    }

    fn path(&mut self, attributes: &str, lines: &[Vec<DVec2>], end: &str) -> fmt::Result {
        let line = |it: &Vec<DVec2>| {
            format!("M{}{end}", Vec::from_iter(it.iter().map(|&at| point(at))).join("L"))
        };
        writeln!(
            self.out,
            r#"<path {attributes} d="{}"/>"#,
            String::from_iter(lines.iter().map(line))
        )
    }

    /// Draws everything, and returns the page's size.
    fn draw(&mut self) -> Result<DVec2, fmt::Error> {
        let (sheet, end) = (self.sheet, self.place(self.corners[1]));
        let name = String::from_iter(sheet.level.heading().chars().take(LONGEST_TITLE));
        let middle =
            self.corners[0].midpoint(self.corners[1]).extend(sheet.plan.storey.height).xzy();
        let axis = self.units.to_metres.row(1).abs().max_position();
        let height = rounded(self.units.to_file(middle)[axis], 2);
        let title = format!("{name}: the storey at {} = {height}", AXES[axis]);
        self.text(DVec2::splat(MARGIN), r#" font-size="5" font-weight="bold""#, &title)?;
        for (row, line) in (1..).zip(sheet.summary) {
            self.text(dvec2(MARGIN, MARGIN + 1.0 + LINE * f64::from(row)), "", line)?;
        }
        self.floors()?;
        self.marks()?;
        self.barriers()?;
        self.rulers(end)?;
        let width = (end.x + MARGIN).max(LEAST_WIDTH);
        let mut y = self.scale_bar(end.y + 2.0 * LINE)?;
        y = self.legend(y, width)?;
        for (number, barrier) in sheet.own_barriers() {
            let place = self.units.place(barrier.pos);
            self.text(
                dvec2(MARGIN + 5.0, y),
                r#" text-anchor="end" font-weight="bold""#,
                &number.to_string(),
            )?;
            self.text(dvec2(MARGIN + 8.0, y), "", &barrier.describe(Some(place)))?;
            y += LINE;
        }
        let note = format!(
            "Coordinates are the file's own, in units of {} m. An area is where the body's centre can be. zwalk measures, and certifies nothing.",
            sheet.level.placement.scale as f32
        );
        self.text(
            dvec2(MARGIN, y + 2.0),
            &format!(r#" font-size="2.5" fill="{}""#, hex(LEDGE)),
            &note,
        )?;
        Ok(dvec2(width, y + MARGIN))
    }

    /// Draws the outlines of some pixels, and returns whether there are any.
    fn shape(
        &mut self,
        attributes: &str,
        holds: impl Fn(IVec2) -> bool,
    ) -> Result<bool, fmt::Error> {
        let plan = self.sheet.plan;
        let mut outlines = contours(plan.area, holds);
        outlines.iter_mut().flatten().for_each(|at| *at = self.place(*at * plan.side));
        if !outlines.is_empty() {
            self.path(&format!(r#"{attributes} fill-rule="evenodd""#), &outlines, "Z")?;
        }
        Ok(!outlines.is_empty())
    }

    fn floors(&mut self) -> fmt::Result {
        let plan = self.sheet.plan;
        for (shown, id, meaning) in FILLS {
            if shown == Shown::Furniture {
                let style = format!(r#"fill="none" stroke="{}" stroke-width="0.1""#, hex(LEDGE));
                if self.shape(&format!(r#"id="steps" {style}"#), |at| plan.is_under_ledge(at))? {
                    self.legend
                        .push((format!(r#"<path {style} d="M-2 -1H2M-2 0H2M-2 1H2"/>"#), "step"));
                }
            }
            let style = style_of(shown);
            if self.shape(&format!(r#"id="{id}" {style}"#), |at| {
                plan.pixel(at).is_some_and(|it| it.shown == shown)
            })? {
                self.legend.push((
                    format!(r#"<rect x="-2" y="-1.5" width="4" height="3" {style}/>"#),
                    meaning,
                ));
            }
        }
        Ok(())
    }

    fn put(&mut self, symbol: &str, at: DVec2) -> fmt::Result {
        writeln!(self.out, r#"<g transform="translate({})">{symbol}</g>"#, point(at))
    }

    /// The way, the ways out and the start.
    fn marks(&mut self) -> fmt::Result {
        let sheet = self.sheet;
        let on_page =
            |trail: Vec<DVec2>| Vec::from_iter(trail.into_iter().map(|at| self.place(at)));
        let trails = Vec::from_iter(sheet.own_trails().map(|it| simplified(&on_page(it), 0.1)));
        if !trails.is_empty() {
            let style = format!(
                r#"fill="none" stroke="{}" stroke-width="0.5" stroke-dasharray="1.5 0.7""#,
                hex(INK)
            );
            self.path(&format!(r#"id="way" {style}"#), &trails, "")?;
            self.legend.push((format!(r#"<path {style} d="M-2 0H2"/>"#), "the shortest way"));
        }
        let marks = [
            (sheet.falls, 0.5, palette::FALL, "way out of the level"),
            (&[sheet.start], 1.5, palette::START, "start"),
        ];
        for (points, radius, colour, meaning) in marks {
            let symbol = format!(r#"<circle r="{radius}" fill="{}"/>"#, hex(colour));
            let own = Vec::from_iter(points.iter().filter(|&&at| sheet.plan.holds(at)));
            own.iter().try_for_each(|at| self.put(&symbol, self.place(at.xz())))?;
            self.legend.extend((!own.is_empty()).then_some((symbol, meaning)));
        }
        Ok(())
    }

    /// Each barrier is a dot, with a line to its number and its size where those cover no other's.
    fn barriers(&mut self) -> fmt::Result {
        let (sheet, colour) = (self.sheet, hex(palette::BARRIER));
        let mut taken =
            Vec::from_iter(sheet.own_barriers().map(|it| (self.place(it.1.pos.xz()), DVec2::ONE)));
        let (pin, end) =
            (format!(r#"<circle r="{PIN}" fill="{colour}"/>"#), self.place(self.corners[1]));
        for (number, barrier) in sheet.own_barriers() {
            let (dot, to_middle) = (self.place(barrier.pos.xz()), dvec2(TAG.x / 2.0 - PIN, 0.0));
            let turn = |tried: u32| {
                DVec2::from_angle(0.8 * f64::from(tried) - 0.8)
                    * (2.2 * PIN + 0.25 * f64::from(tried))
            };
            let is_free = |at: &DVec2| {
                let middle = at + to_middle;
                (middle + TAG / 2.0).cmplt(end + MARGIN / 2.0).all()
                    && taken.iter().all(|&(other, size)| {
                        (middle - other).abs().cmpge((TAG + size) / 2.0).any()
                    })
            };
            let at = (0..80).map(|tried| dot + turn(tried)).find(is_free).unwrap_or(dot + turn(0));
            taken.push((at + to_middle, TAG));
            writeln!(self.out, r#"<g id="barrier-{number}">"#)?;
            self.path(&format!(r#"stroke="{colour}" stroke-width="0.3""#), &[vec![dot, at]], "")?;
            self.put(&format!(r#"<circle r="0.7" fill="{colour}"/>"#), dot)?;
            let tag = format!(
                r##"<rect y="-1.9" width="{}" height="3.8" rx="1" fill="#fff" fill-opacity="0.85"/>{pin}"##,
                rounded(PIN + 1.5 + 1.35 * barrier.label().chars().count() as f64, 1)
            );
            self.put(&tag, at)?;
            self.text(
                at + dvec2(0.0, 0.9),
                r##" font-size="2.5" font-weight="bold" text-anchor="middle" fill="#fff""##,
                &number.to_string(),
            )?;
            self.text(at + dvec2(PIN + 0.6, 0.9), r#" font-size="2.5""#, &barrier.label())?;
            writeln!(self.out, "</g>")?;
        }
        self.legend.extend(sheet.own_barriers().next().map(|_| (pin, "barrier")));
        Ok(())
    }

    /// The frame round the plan, which ends at `end`, with the file's coordinates along two sides.
    fn rulers(&mut self, end: DVec2) -> fmt::Result {
        let (at, [first, last]) = (self.at, self.corners);
        let mut lines = vec![vec![at, at.with_x(end.x), end, at.with_y(end.y), at]];
        for along in DVec2::AXES {
            let (length, out) = ((end - at).dot(along), along - DVec2::ONE);
            let ends = [first, first + (last - first) * along];
            let ruler = Ruler::new(
                &self.units,
                ends,
                self.sheet.plan.storey.height,
                (length / 25.0).max(2.0),
            );
            let turn = if along == DVec2::X { 0 } else { -90 };
            for (share, value) in ruler.marks {
                let mark = at + along * length * share;
                lines.push(vec![mark, mark + out * 1.5]);
                let label = mark + out * 2.5;
                let attributes = format!(
                    r#" font-size="2.5" text-anchor="middle" transform="rotate({turn} {})""#,
                    point(label)
                );
                self.text(label, &attributes, &format!("{} = {value}", ruler.axis))?;
            }
        }
        self.path(
            &format!(r#"id="frame" fill="none" stroke="{}" stroke-width="0.2""#, hex(LEDGE)),
            &lines,
            "",
        )
    }

    /// Draws it at the height `y`, and returns where the next thing goes.
    fn scale_bar(&mut self, y: f64) -> Result<f64, fmt::Error> {
        let metres = round_up(40.0 / self.scale);
        let (from, part) = (dvec2(self.at.x, y), metres * self.scale / 5.0);
        writeln!(self.out, r#"<g id="scale-bar" stroke="{}" stroke-width="0.2">"#, hex(INK))?;
        for number in 0..5 {
            let fill = hex(if number % 2 == 0 { INK } else { Color32::WHITE });
            let symbol =
                format!(r#"<rect width="{}" height="1.5" fill="{fill}"/>"#, rounded(part, 3));
            self.put(&symbol, from + dvec2(part * f64::from(number), -1.5))?;
        }
        writeln!(self.out, "</g>")?;
        self.text(from - dvec2(1.5, 0.0), r#" text-anchor="end""#, "0")?;
        let ratio = rounded(1000.0 / self.scale, 0);
        self.text(
            from + dvec2(5.0 * part + 1.5, 0.0),
            "",
            &format!("{metres} m; scale 1:{ratio}"),
        )?;
        Ok(y + 1.6 * LINE)
    }

    /// Draws it from the height `y` down, and returns where the next thing goes.
    fn legend(&mut self, y: f64, width: f64) -> Result<f64, fmt::Error> {
        let mut at = dvec2(MARGIN, y);
        writeln!(self.out, r#"<g id="legend">"#)?;
        for (symbol, meaning) in std::mem::take(&mut self.legend) {
            let length = 11.0 + 1.5 * meaning.len() as f64;
            if at.x + length > width - MARGIN {
                at = dvec2(MARGIN, at.y + LINE + 1.0);
            }
            self.put(&symbol, at + dvec2(2.0, -1.0))?;
            self.text(at + dvec2(5.5, 0.0), "", meaning)?;
            at.x += length;
        }
        writeln!(self.out, "</g>")?;
        Ok(at.y + 1.8 * LINE)
    }
}

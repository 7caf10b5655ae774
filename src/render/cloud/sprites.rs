//! Choosing the blobs that a view shows, and projecting them to sprites.
//!
//! Clusters are taken nearest first, and what is drawn is added up in coarse tiles of the picture.
//! Whatever lies behind tiles that are already opaque is left out.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, IVec2, Mat4, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::blobs::{Blob, Blobs, Cluster, SPLAT_REACH};
use crate::render::camera::View;

pub const SPRITE_LAYOUT: [i32; 5] = [4, 2, 3, 4, 3];
/// The largest sprite, in pixels, which every driver can draw. The viewport is this much larger all round.
pub const MARGIN: i32 = 48;
const TILE: i32 = 8;
/// A tile is opaque once it is covered this many times, by splats and by points.
const OPAQUE_SPLATS: f32 = 4.5;
const OPAQUE_POINTS: f32 = 2.8;
/// A splat ends where it is this faint, in a still picture and in a moving one.
pub const FAINTEST: [f32; 2] = [0.012, 0.04];
/// In pixels squared: the variance that is added to each blob, so that none slips between pixels.
pub const BLUR: f32 = 0.3;
/// In metres: nothing nearer the eye is drawn, and overlays show until they are this far behind splats.
const NEAR: f32 = 0.15;
pub const OVERLAY_DEPTH: f32 = 0.15;
/// In metres. Points are drawn this much farther off, or a floor's noise would cover the overlays on it.
const POINT_DEPTH: f32 = 0.04;
/// A disc's rim lies back by half this many radii. Where discs overlap, each pixel then shows the nearest
/// point, and they join as a mosaic.
const DOMING: f32 = 3.0;
/// Points are left out where they would be drawn within this share of the figure's height from its spine.
const FIGURE_ROOM: f32 = 0.2;

#[derive(Clone, Copy, PartialEq)]
pub struct Coarseness {
    /// In pixels. Of smaller blobs only a share is drawn, each as large as this.
    pub least_area: f32,
    pub is_hurried: bool,
    pub cutaway: Option<f64>,
    /// The feet and the top of a figure that points must not hide.
    pub figure: Option<[DVec3; 2]>,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Sprite {
    place: [f32; 4],
    centre: Vec2,
    conic: Vec3,
    colour: [f32; 4],
    slope: Vec3,
}

/// A blob in the picture. Lengths are pixels, but for its depth.
#[derive(Clone, Copy)]
struct Ellipse {
    centre: Vec2,
    half_size: Vec2,
    conic: Vec3,
    /// The pixels that it would cover if it were opaque throughout.
    cover: f32,
    depth: f32,
    /// How many metres farther off it lies with each pixel to the right and up, and with the `power`.
    slope: Vec3,
    colour: Vec4,
}

#[derive(Default)]
pub struct Sprites {
    /// In the order of drawing. From `first_wall` on they only mark the depth of opaque tiles.
    pub vertices: Vec<Sprite>,
    pub first_wall: usize,
    ellipses: Vec<Ellipse>,
}

pub struct Projector {
    /// Counted from the blobs' anchor.
    pub eye: Vec3,
    /// From positions relative to the eye, to pixels times depth, and depth.
    rows: [Vec3; 3],
    matrix: Mat4,
    size: Vec2,
    /// Pixels to a metre, a metre away.
    focal: f32,
    least_area: f32,
    /// Nothing is drawn that is less than `near` metres ahead, or higher than `ceiling`.
    near: f32,
    ceiling: f32,
}

/// How much is drawn in each tile, and how far the farthest of it is that was needed to fill it.
struct Tiles {
    count: IVec2,
    opaque: f32,
    covers: Vec<f32>,
    depths: Vec<f32>,
}

impl Sprites {
    /// Gives the number of blobs that are drawn.
    pub fn lay_out(
        &mut self,
        blobs: &Blobs,
        view: &View,
        size: IVec2,
        detail: Coarseness,
    ) -> usize {
        let projector = Projector::new(blobs, view, size, detail);
        let mut tiles =
            Tiles::new(size, if blobs.are_splats { OPAQUE_SPLATS } else { OPAQUE_POINTS });
        self.choose(blobs, view, &projector, &mut tiles, detail);
        // Splats are blended from the back. Points are already nearly in order from the front.
        if blobs.are_splats {
            self.ellipses
                .par_sort_unstable_by_key(|ellipse| std::cmp::Reverse(ellipse.depth.to_bits()));
        }
        self.vertices.clear();
        let behind = if blobs.are_splats { 0.0 } else { POINT_DEPTH };
        for ellipse in &self.ellipses {
            projector.tile_with_sprites(
                ellipse,
                ellipse.depth + behind,
                &tiles,
                &mut self.vertices,
            );
        }
        self.first_wall = self.vertices.len();
        for (tile, depth) in tiles.walls().filter(|_| blobs.are_splats) {
            let place = projector.place(tile * TILE, TILE, depth + OVERLAY_DEPTH);
            self.vertices.push(Sprite { place, ..bytemuck::Zeroable::zeroed() });
        }
        self.ellipses.len()
    }

    fn choose(
        &mut self,
        blobs: &Blobs,
        view: &View,
        projector: &Projector,
        tiles: &mut Tiles,
        detail: Coarseness,
    ) {
        let eye = projector.eye;
        let seen = blobs.clusters.iter().filter(|cluster| projector.sees(cluster));
        let mut ahead = Vec::from_iter(seen.map(|it| (projector.rows[2].dot(it.centre - eye), it)));
        ahead.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let figure = detail.figure.filter(|_| !blobs.are_splats);
        let figure = figure.map(|ends| ends.map(|end| (end - view.eye).as_vec3()));
        self.ellipses.clear();
        for (depth, cluster) in ahead {
            let nearest = depth - cluster.radius;
            if nearest > NEAR {
                let (centre, across) = projector.project(cluster.centre - eye, depth);
                let half_size =
                    Vec2::from(across.map(Vec3::length)) * cluster.radius * depth / nearest;
                if tiles.hide(centre - half_size, centre + half_size, nearest) {
                    continue;
                }
            }
            for (number, depth) in projector.chosen_in(blobs, cluster) {
                let (blob, offset) = (&blobs.all[number], blobs.all[number].at - eye);
                if figure.is_some_and(|figure| hides(offset, blob.disc.radius, figure)) {
                    continue;
                }
                let gain = (projector.highest_rank(depth) * blob.area).recip().max(1.0);
                let Some(ellipse) = projector.ellipse(blob, offset, gain, blobs, detail) else {
                    continue;
                };
                if !tiles.hide(
                    ellipse.centre - ellipse.half_size,
                    ellipse.centre + ellipse.half_size,
                    depth,
                ) {
                    tiles.add(&ellipse, blobs.are_splats);
                    self.ellipses.push(ellipse);
                }
            }
        }
    }
}

impl Projector {
    pub fn new(blobs: &Blobs, view: &View, size: IVec2, detail: Coarseness) -> Self {
        let (size, [x, y, depth]) =
            (size.as_vec2(), [0, 1, 3].map(|row| view.matrix.row(row).xyz()));
        Self {
            eye: (view.eye - blobs.anchor).as_vec3(),
            rows: [(x + depth) * size.x / 2.0, (y + depth) * size.y / 2.0, depth],
            matrix: view.matrix,
            size,
            focal: y.length() * size.y / 2.0,
            least_area: detail.least_area,
            near: NEAR.max(view.near as f32),
            ceiling: detail.cutaway.map_or(f32::MAX, |height| (height - blobs.anchor.y) as f32),
        }
    }

    pub fn sees(&self, cluster: &Cluster) -> bool {
        let ([x, y, depth], centre) = (self.rows, cluster.centre - self.eye);
        let sides = [x, y, depth * self.size.x - x, depth * self.size.y - y, depth];
        sides.iter().all(|side| side.dot(centre) > -cluster.radius * side.length())
    }

    /// At this depth, only blobs of a lower rank are drawn.
    pub fn highest_rank(&self, depth: f32) -> f32 {
        (self.focal / depth.max(NEAR)).powi(2) / self.least_area
    }

    /// The number and the depth of each blob of a cluster that is drawn, unless something hides it.
    pub fn chosen_in(
        &self,
        blobs: &Blobs,
        cluster: &Cluster,
    ) -> impl Iterator<Item = (usize, f32)> {
        let highest =
            self.highest_rank(self.rows[2].dot(cluster.centre - self.eye) - cluster.radius);
        let all = blobs.all[cluster.blobs.clone()].iter().zip(cluster.blobs.start..);
        all.take_while(move |(blob, _)| blob.rank < highest).filter_map(|(blob, number)| {
            let [x, y, depth] = self.rows.map(|row| row.dot(blob.at - self.eye));
            // Far to the side the projection is no longer linear, and would smear a blob over the picture.
            let is_ahead =
                (Vec2::new(x, y) / self.size - 0.5 * depth).abs().max_element() <= 0.7 * depth;
            let is_kept = blob.rank < self.highest_rank(depth) && blob.at.y <= self.ceiling;
            (depth >= self.near && is_ahead && is_kept).then_some((number, depth))
        })
    }

    /// The pixel of a position, and how each of that pixel's coordinates changes with the position.
    fn project(&self, offset: Vec3, depth: f32) -> (Vec2, [Vec3; 2]) {
        let [x, y, ahead] = self.rows;
        let pixel = Vec2::new(x.dot(offset), y.dot(offset)) / depth;
        (pixel, [(x - ahead * pixel.x) / depth, (y - ahead * pixel.y) / depth])
    }

    /// `gain` is the number of blobs that this one is drawn in place of. `None` if the blob is out of the
    /// picture.
    fn ellipse(
        &self,
        blob: &Blob,
        offset: Vec3,
        gain: f32,
        blobs: &Blobs,
        detail: Coarseness,
    ) -> Option<Ellipse> {
        let depth = self.rows[2].dot(offset);
        let (centre, [across, up]) = self.project(offset, depth);
        let mut colour = Vec4::from(blob.colour.map(f32::from)) / 255.0;
        let opacity = (colour.w * gain).min(1.0);
        let share = if blobs.are_splats { 1.0 } else { blob.disc.share_from(depth) };
        let covariance = blob.covariance() * (share * gain * colour.w / opacity);
        let spread = covariance * up;
        let (xx, xy, yy) =
            (across.dot(covariance * across) + BLUR, across.dot(spread), up.dot(spread) + BLUR);
        let determinant = xx * yy - xy * xy;
        let (reach, cover) = if blobs.are_splats {
            colour.w = opacity;
            let reach = (2.0 * (opacity / FAINTEST[usize::from(detail.is_hurried)]).ln()).sqrt();
            (reach.is_finite().then_some(reach)?.min(SPLAT_REACH), TAU * opacity)
        } else {
            colour = blob.disc.shade(colour.xyz(), offset, blobs.are_photographed).extend(1.0);
            (1.0, PI)
        };
        let (half_size, cover) =
            (Vec2::new(xx.sqrt(), yy.sqrt()) * reach, cover * determinant.sqrt());
        let conic = Vec3::new(yy, -2.0 * xy, xx) / (2.0 * determinant);
        let lean = Vec2::new(self.rows[2].dot(covariance * across), self.rows[2].dot(spread));
        let slope = (lean * Vec2::new(yy, xx) - lean.yx() * xy) / determinant;
        let slope = slope.extend(DOMING * half_size.max_element() * depth / self.focal);
        let is_seen = (centre + half_size).min(self.size - centre + half_size).min_element() > 0.0;
        (is_seen && determinant > 0.0).then_some(Ellipse {
            centre,
            half_size,
            conic,
            cover,
            depth,
            slope,
            colour,
        })
    }

    /// Covers an ellipse with squares as wide as the narrow side of its box. Squares that miss the
    /// ellipse, or are hidden, are left out.
    fn tile_with_sprites(
        &self,
        ellipse: &Ellipse,
        depth: f32,
        tiles: &Tiles,
        out: &mut Vec<Sprite>,
    ) {
        let Ellipse { centre, half_size, conic, colour, .. } = *ellipse;
        let [min, max] = [centre - half_size, centre + half_size]
            .map(|corner| (corner.clamp(Vec2::ZERO, self.size) + 0.5).as_ivec2());
        let (size, pieces) = (max - min, |length: i32, most: i32| (length + most - 1) / most);
        if size.min_element() == 0 {
            return;
        }
        let is_compact = size.max_element() <= (2 * size.min_element()).clamp(TILE, MARGIN / 2);
        let widest = if is_compact { MARGIN } else { size.min_element().clamp(TILE, MARGIN / 2) };
        let side = pieces(size.max_element(), pieces(size.max_element(), widest));
        let edge = half_size.x.powi(2) * (conic.x - conic.y * conic.y / (4.0 * conic.z));
        // The slope goes from metres to the depth buffer's values.
        let slope = ellipse.slope * -(self.matrix.w_axis.z / 2.0) / (depth * depth);
        let is_shown = |corner: IVec2| {
            let (low, high) = (corner.as_vec2(), (corner + side).as_vec2());
            least_power(conic, low - centre, high - centre) < edge
                && !tiles.hide(low, high, ellipse.depth)
        };
        for row in 0..pieces(size.y, side) {
            for corner in (0..pieces(size.x, side)).map(|file| min + IVec2::new(file, row) * side) {
                if is_compact || is_shown(corner) {
                    let place = self.place(corner, side, depth);
                    out.push(Sprite { place, centre, slope, conic, colour: colour.into() });
                }
            }
        }
    }

    fn place(&self, corner: IVec2, side: i32, depth: f32) -> [f32; 4] {
        let middle = (corner + MARGIN).as_vec2() + side as f32 / 2.0;
        let at = middle / (self.size + 2.0 * MARGIN as f32) * 2.0 - 1.0;
        let z = self.matrix.row(2).dot((self.rows[2] * depth).extend(1.0)) / depth;
        [at.x, at.y, z.min(1.0), side as f32]
    }
}

/// Whether a disc comes between the eye and a figure. Positions are relative to the eye.
fn hides(at: Vec3, radius: f32, [feet, top]: [Vec3; 2]) -> bool {
    let room = FIGURE_ROOM * (top.y - feet.y);
    let along = at.xz().dot(feet.xz()) / feet.xz().length_squared();
    let is_before =
        along > 0.0 && (1.0 - along) * feet.xz().length() > room && at.y > feet.y + room;
    is_before && {
        let beside = at / along;
        beside.distance(feet.with_y(beside.y.max(feet.y + room).min(top.y)))
            < room + (radius / along).min(room)
    }
}

fn power(conic: Vec3, offset: Vec2) -> f32 {
    conic.dot(Vec3::new(offset.x * offset.x, offset.x * offset.y, offset.y * offset.y))
}

/// The least power over a box. It lies at the ellipse's centre, or on one of the two sides of the box
/// that face the centre.
fn least_power(conic: Vec3, low: Vec2, high: Vec2) -> f32 {
    let near = Vec2::ZERO.clamp(low, high);
    let best = (-conic.y * Vec2::new(near.y, near.x) / (2.0 * conic.xz())).clamp(low, high);
    power(conic, near.with_y(best.y)).min(power(conic, near.with_x(best.x)))
}

impl Tiles {
    fn new(size: IVec2, opaque: f32) -> Self {
        let count = (size + TILE - 1) / TILE;
        let zeros = vec![0.0; count.element_product() as usize];
        Self { count, opaque, covers: zeros.clone(), depths: zeros }
    }

    fn tile_of(&self, pixel: Vec2) -> IVec2 {
        (pixel / TILE as f32).as_ivec2().clamp(IVec2::ZERO, self.count - 1)
    }

    /// A tile may be covered twice in one half and not at all in the other, so its neighbours must be opaque too.
    fn hide(&self, min: Vec2, max: Vec2, depth: f32) -> bool {
        let (min, max) = (self.tile_of(min - TILE as f32), self.tile_of(max + TILE as f32));
        (min.y..max.y + 1).all(|row| {
            let run =
                (row * self.count.x + min.x) as usize..(row * self.count.x + max.x + 1) as usize;
            let mut tiles = self.covers[run.clone()].iter().zip(&self.depths[run]);
            tiles.all(|(&cover, &far)| cover >= self.opaque && far < depth)
        })
    }

    fn add(&mut self, ellipse: &Ellipse, is_splat: bool) {
        let Ellipse { centre, half_size, .. } = *ellipse;
        let size = (self.count * TILE).as_vec2();
        if half_size.max_element() < TILE as f32 {
            if centre == centre.clamp(Vec2::ZERO, size) {
                self.cover(
                    self.tile_of(centre),
                    ellipse.cover / (TILE * TILE) as f32,
                    ellipse.depth,
                );
            }
            return;
        }
        let (min, max) = (self.tile_of(centre - half_size), self.tile_of(centre + half_size));
        for row in min.y..max.y + 1 {
            for tile in (min.x..max.x + 1).map(|file| IVec2::new(file, row)) {
                let power = power(ellipse.conic, (tile * TILE + TILE / 2).as_vec2() - centre);
                let falloff = if is_splat {
                    (1.0 - power / 5.0).max(0.0).powi(4)
                } else {
                    f32::from(power < 0.5)
                };
                if falloff > 0.0 {
                    self.cover(tile, ellipse.colour.w * falloff, ellipse.depth);
                }
            }
        }
    }

    fn cover(&mut self, tile: IVec2, cover: f32, depth: f32) {
        let at = (tile.y * self.count.x + tile.x) as usize;
        if self.covers[at] < self.opaque {
            self.covers[at] += cover;
            self.depths[at] = self.depths[at].max(depth);
        }
    }

    /// The tiles that hide most of what is behind them, with their depths.
    fn walls(&self) -> impl Iterator<Item = (IVec2, f32)> {
        let tiles = self.covers.iter().zip(&self.depths).zip(0..);
        let walls = tiles.filter(|((cover, _), _)| **cover > self.opaque / 3.0);
        walls.map(|((_, &depth), at)| (IVec2::new(at % self.count.x, at / self.count.x), depth))
    }
}

//! A glTF's node tree: what is shown, and where.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::data::Data;
use super::schema::{Document, SceneNode, item};
use super::values::Values;
use crate::formats::builder::Builder;

/// A node of the scene that is shown.
pub struct Shown<'a> {
    pub index: usize,
    pub node: &'a SceneNode,
    pub origin: u32,
}

pub struct NodeTree<'a> {
    pub shown: Vec<Shown<'a>>,
    /// The world transform of every node, since a skin's joints may be hidden or outside the scene.
    pub transforms: Vec<DAffine3>,
}

impl<'a> NodeTree<'a> {
    pub fn of(document: &'a Document, builder: &mut Builder) -> Result<Self, String> {
        let transforms = document.nodes.iter().map(transform_of).collect();
        let mut tree = Self { shown: Vec::new(), transforms };
        let mut visited = vec![false; document.nodes.len()];
        let orphans = orphans(document);
        let mut scenes = document.scenes.iter().map(|scene| &scene.nodes);
        let chosen = document
            .scene
            .and_then(|scene| scenes.clone().nth(scene))
            .filter(|top| !top.is_empty());
        let top = chosen.or_else(|| scenes.find(|top| !top.is_empty())).unwrap_or(&orphans);
        tree.descend(document, top, &mut visited, Some(builder))?;
        let is_unseen = |&node: &usize| visited.get(node) == Some(&false);
        let others = document.scenes.iter().filter(|scene| scene.nodes.iter().any(is_unseen));
        builder.warn_unread(others.count(), "other scenes");
        for orphan in orphans {
            // A fault in a node outside the scene must not refuse the file.
            _ = tree.descend(document, &[orphan], &mut visited, None);
        }
        Ok(tree)
    }

    /// Places the nodes in `top` and their descendants. Without a `builder`, none of them is shown.
    fn descend(
        &mut self,
        document: &'a Document,
        top: &[usize],
        visited: &mut [bool],
        mut builder: Option<&mut Builder>,
    ) -> Result<(), String> {
        let mut pending: Vec<_> =
            top.iter().rev().map(|&node| (node, DAffine3::IDENTITY, Some(0))).collect();
        while let Some((index, parent, parent_origin)) = pending.pop() {
            let node = item(&document.nodes, index, "node")?;
            if std::mem::replace(&mut visited[index], true) {
                return Err(format!("node {index} is its own ancestor, or has two parents"));
            }
            self.transforms[index] = parent * self.transforms[index];
            let parent_origin =
                parent_origin.filter(|_| node.extensions.visibility.visible != Some(false));
            let origin = parent_origin
                .zip(builder.as_deref_mut())
                .map(|(parent, builder)| name(document, node, parent, builder));
            self.shown.extend(origin.map(|origin| Shown { index, node, origin }));
            pending.extend(
                node.children.iter().rev().map(|&child| (child, self.transforms[index], origin)),
            );
        }
        Ok(())
    }

    /// The transform that each joint of a skin applies to its vertices, in the file's pose.
    pub fn joints(&self, data: &Data, skin: usize) -> Result<Vec<DAffine3>, String> {
        let skin = data.document.skins.item(skin, "skin")?;
        let unbind = skin.inverse_bind_matrices.map(|index| Values::read(data, index, &[16], None));
        let unbind = unbind.transpose()?;
        let joint = |(number, &node): (usize, &usize)| {
            let matrix = unbind
                .as_ref()
                .map_or(Ok(DMat4::IDENTITY.to_cols_array()), |all| all.get(number))?;
            Ok(*item(&self.transforms, node, "node")?
                * DAffine3::from_mat4(DMat4::from_cols_array(&matrix)))
        };
        skin.joints.iter().enumerate().map(joint).collect()
    }
}

/// Adds an object for a node, named after the node or else after its mesh.
fn name(document: &Document, node: &SceneNode, parent: u32, builder: &mut Builder) -> u32 {
    let mesh =
        node.mesh.and_then(|mesh| document.meshes.get(mesh)).map_or("", |mesh| mesh.name.text());
    if node.name.text().trim().is_empty() {
        return builder.add_object(mesh, parent);
    }
    let origin = builder.add_object(node.name.text(), parent);
    if !mesh.is_empty() {
        builder.add_alias(origin, mesh);
    }
    origin
}

fn orphans(document: &Document) -> Vec<usize> {
    let children: rustc_hash::FxHashSet<_> =
        document.nodes.iter().flat_map(|node| &node.children).collect();
    (0..document.nodes.len()).filter(|node| !children.contains(node)).collect()
}

fn transform_of(node: &SceneNode) -> DAffine3 {
    if let Some(matrix) = node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from)));
    }
    let [scale, translation] =
        [node.scale, node.translation].map(|given| given.map(|given| given.map(f64::from)));
    compose(scale, node.rotation.map(|given| given.map(f64::from)), translation)
}

fn compose(
    scale: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    translation: Option<[f64; 3]>,
) -> DAffine3 {
    let rotation = rotation.and_then(|rotation| DVec4::from(rotation).try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
}

/// The copies of a node's mesh: one, unless it is instanced.
pub struct Copies<'a> {
    pub count: usize,
    scales: Option<Values<'a>>,
    rotations: Option<Values<'a>>,
    translations: Option<Values<'a>>,
}

impl<'a> Copies<'a> {
    pub fn of(data: &'a Data, node: &SceneNode) -> Result<Self, String> {
        let read = |name: &str, width: usize| {
            let index = node.extensions.instancing.attributes.get(name);
            index
                .map(|&index| Values::read(data, index, &[width], None)?.with_enough_data())
                .transpose()
        };
        let all = [read("SCALE", 3)?, read("ROTATION", 4)?, read("TRANSLATION", 3)?];
        let count = all.iter().flatten().map(|values| values.count).min().unwrap_or(1);
        let [scales, rotations, translations] = all;
        Ok(Self { count, scales, rotations, translations })
    }

    /// The transform of one copy, relative to its node.
    pub fn transform(&self, copy: usize) -> DAffine3 {
        compose(
            self.scales.as_ref().and_then(|all| all.get(copy).ok()),
            self.rotations.as_ref().and_then(|all| all.get(copy).ok()),
            self.translations.as_ref().and_then(|all| all.get(copy).ok()),
        )
    }
}

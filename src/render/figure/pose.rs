//! A posture, as the places of hands and feet, and the bones that follow from it.

use glam::{Affine3A, DAffine3, DMat3, DQuat, DVec3, FloatExt};

use super::skeleton::{ANKLE, BONES, Bone, ELBOW, HIP, KNEE, NECK, PELVIS, SHOULDER, WAIST, WRIST};

/// The sign of X on the left side and on the right.
pub const SIDES: [f64; 2] = [1.0, -1.0];

/// In the skeleton's own space. Angles are radians; a pitch is forward, and a twist to the left.
#[derive(Clone, Copy, Default)]
pub struct FigurePose {
    pub pelvis: DVec3,
    /// The pitches of the pelvis, the chest and the head, each against the ground.
    pub pitch: f64,
    pub lean: f64,
    pub nod: f64,
    /// The twist of the chest. The pelvis twists the other way.
    pub twist: f64,
    pub ankles: [DVec3; 2],
    pub foot_pitches: [f64; 2],
    pub foot_yaws: [f64; 2],
    /// From the shoulders, along the chest's own axes.
    pub wrists: [DVec3; 2],
}

impl FigurePose {
    pub fn lerp(self, other: Self, share: f64) -> Self {
        let points = |a: [DVec3; 2], b: [DVec3; 2]| [0, 1].map(|side| a[side].lerp(b[side], share));
        let angles = |a: [f64; 2], b: [f64; 2]| [0, 1].map(|side| a[side].lerp(b[side], share));
        Self {
            pelvis: self.pelvis.lerp(other.pelvis, share),
            pitch: self.pitch.lerp(other.pitch, share),
            lean: self.lean.lerp(other.lean, share),
            nod: self.nod.lerp(other.nod, share),
            twist: self.twist.lerp(other.twist, share),
            ankles: points(self.ankles, other.ankles),
            foot_pitches: angles(self.foot_pitches, other.foot_pitches),
            foot_yaws: angles(self.foot_yaws, other.foot_yaws),
            wrists: points(self.wrists, other.wrists),
        }
    }

    /// For each bone, from the modelled pose to this one.
    pub fn bones(&self) -> [Affine3A; BONES] {
        let turn =
            |yaw: f64, pitch: f64| DQuat::from_rotation_x(pitch) * DQuat::from_rotation_y(yaw);
        let pelvis = hinged(PELVIS, self.pelvis, turn(-0.6 * self.twist, self.pitch));
        let chest = hinged(WAIST, pelvis.transform_point3(WAIST), turn(self.twist, self.lean));
        let head = hinged(NECK, chest.transform_point3(NECK), turn(0.0, self.nod));
        let mut bones = [DAffine3::IDENTITY; BONES];
        bones[Bone::Pelvis as usize] = pelvis;
        bones[Bone::Chest as usize] = chest;
        bones[Bone::Head as usize] = head;
        for (side, sign) in SIDES.into_iter().enumerate() {
            let own = |joints: [DVec3; 3]| joints.map(|joint| joint.with_x(sign * joint.x));
            let (arm, leg) = (own([SHOULDER, ELBOW, WRIST]), own([HIP, KNEE, ANKLE]));
            let shoulder = chest.transform_point3(arm[0]);
            let wrist = shoulder + chest.transform_vector3(self.wrists[side]);
            // Elbows and knees are hinges, whose axes run across the body.
            let raised = self.wrists[side].normalize_or_zero().y.max(-0.5) + 0.5;
            let across =
                chest.transform_vector3(DVec3::new(-1.0, -sign * 0.25 * (1.0 - raised), 0.0));
            let [upper, fore] = bent(arm, [shoulder, wrist], across, -1.0);
            let foot = DQuat::from_rotation_y(self.foot_yaws[side]);
            let hip = pelvis.transform_point3(leg[0]);
            let [thigh, shin] = bent(leg, [hip, self.ankles[side]], foot * DVec3::X, 1.0);
            let foot = foot * DQuat::from_rotation_x(self.foot_pitches[side]);
            let foot = hinged(leg[2], shin.transform_point3(leg[2]), foot);
            let limbs = [
                (Bone::UpperArm, upper),
                (Bone::Forearm, fore),
                (Bone::Thigh, thigh),
                (Bone::Shin, shin),
                (Bone::Foot, foot),
            ];
            limbs.into_iter().for_each(|(bone, placed)| bones[bone as usize + side] = placed);
        }
        bones.map(|bone| {
            Affine3A::from_mat3_translation(bone.matrix3.as_mat3(), bone.translation.as_vec3())
        })
    }
}

/// Turns a bone about its `joint`, and takes that to `place`.
fn hinged(joint: DVec3, place: DVec3, turn: DQuat) -> DAffine3 {
    DAffine3::from_rotation_translation(turn, place - turn * joint)
}

/// The two bones of a limb with these `joints`, which reaches from `root` towards `goal` and bends about
/// `axis`. In the modelled pose that axis points along X, with the sign `handed`.
fn bent(joints: [DVec3; 3], [root, goal]: [DVec3; 2], axis: DVec3, handed: f64) -> [DAffine3; 2] {
    let [upper, lower] = [joints[0].distance(joints[1]), joints[1].distance(joints[2])];
    let along = (goal - root).normalize_or(DVec3::NEG_Y);
    let reach = root.distance(goal).clamp(0.2 * upper, upper + lower);
    let axis = axis.reject_from_normalized(along).normalize_or(DVec3::X);
    let to_middle = (reach * reach + upper * upper - lower * lower) / (2.0 * reach);
    let jut = (upper * upper - to_middle * to_middle).max(0.0).sqrt();
    let posed = [root, root + along * to_middle + along.cross(axis) * jut, root + along * reach];
    let frame = |bone: DVec3, axis: DVec3| {
        let (bone, axis) = (bone.normalize(), axis.reject_from(bone).normalize());
        DMat3::from_cols(axis, bone, axis.cross(bone))
    };
    [0, 1].map(|at| {
        let modelled = frame(joints[at + 1] - joints[at], DVec3::X * handed);
        let turn = frame(posed[at + 1] - posed[at], axis) * modelled.transpose();
        hinged(joints[at], posed[at], DQuat::from_mat3(&turn))
    })
}

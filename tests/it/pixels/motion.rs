//! The motion vectors of edited vertices, against those of an entity moved by its `Transform`.

use bevy::{
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass},
    prelude::*,
};
use half::f16;

use super::{
    capture::{self, PIXELS, Picture, Prepass},
    scene::*,
};
use crate::rig::Rig;

/// Each frame's rise. The meshes rest once, and the last rise is a cut.
const RISES: [f32; 6] = [0.0625, 0.125, 0.0, 0.25, 0.1875, 0.5];
const CUT: usize = 5;

fn rise(mode: Mode) -> Vec<Picture> {
    let mut app = drawing_app(mode, default(), |_| {});
    let mut scene = Scene::new(&mut app, mode, PLAIN);
    capture::settle(scene.app);
    let resident =
        |scene: &mut Scene| if mode == Mode::Stock { 0 } else { scene.app.stats().resident_bytes };
    let without_motion = resident(&mut scene);
    scene.insert(scene.camera, (DepthPrepass, MotionVectorPrepass));
    capture::settle(scene.app);
    assert_eq!(
        resident(&mut scene),
        without_motion * 3 / 2,
        "previous positions are kept only once a camera wants them"
    );

    capture::wanted(scene.app).prepass = Some(Prepass::Motion);
    for (frame, rise) in RISES.into_iter().enumerate() {
        if mode == Mode::Stock {
            for entity in &scene.entities[..2] {
                let mut transform = scene.app.get_mut::<Transform>(*entity);
                transform.translation.y += rise * transform.scale.y;
            }
        } else if rise > 0.0 {
            scene.edit(&scene.shared.clone(), POSITION, 0..289, |_, position| position[1] += rise);
            if frame == CUT {
                scene.app.streams(|streams| streams.cut_motion(&scene.shared));
            }
        }
        scene.app.update();
    }
    let pictures = capture::take(scene.app);
    scene.app.world_mut().despawn(scene.camera);
    capture::settle(scene.app);
    assert_eq!(resident(&mut scene), without_motion);
    pictures
}

/// Motion vectors in pixels.
pub fn vectors(picture: &Picture) -> impl Iterator<Item = Vec2> {
    picture.iter().map(|&texel| {
        Vec2::from(bytemuck::cast::<_, [f16; 2]>(texel).map(f16::to_f32)) * PIXELS as f32
    })
}

#[test]
#[ignore = "needs a graphics driver"]
fn motion_vectors_match_a_twin_moved_by_its_transform() {
    let [stock, ours, control] = [Mode::Stock, Mode::Streamed, Mode::Unreported].map(rise);
    let wrong = |a, b| {
        vectors(a)
            .zip(vectors(b))
            .filter(|(a, b)| (*a - *b).abs().max_element() > 1.0 / 32.0)
            .count()
    };
    for (frame, rise) in RISES[..CUT].iter().enumerate() {
        assert_eq!(wrong(&ours[frame], &stock[frame]), 0, "frame {frame}");
        assert_eq!(
            wrong(&control[frame], &stock[frame]) > 1000,
            *rise > 0.0,
            "the control's frame {frame}"
        );
    }
    assert!(vectors(&ours[CUT]).all(|vector| vector.length() < 1.0 / 32.0));
}

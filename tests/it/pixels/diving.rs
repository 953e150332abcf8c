//! The view from under the water, and from just at it.

use bevy::{
    camera::{Hdr, RenderTarget, Viewport},
    color::palettes::basic::FUCHSIA,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::render_resource::{TextureFormat, TextureUsages},
};
use bevy_swell::prelude::*;
use half::f16;

use super::{
    capture::{self, PIXELS},
    studio::{Studio, glass},
};
use crate::rig::Rig;

#[test]
#[ignore = "needs a graphics driver"]
fn from_below_the_sky_is_in_snells_window_and_nowhere_else() {
    let mut studio = Studio::new(|_| {});
    studio.app.spawn(glass());
    studio.sun(Vec3::Y, false);
    studio.equip(Projection::from(PerspectiveProjection { fov: 2.2, ..default() }));
    studio.look(Vec3::NEG_Y, Vec3::ZERO);
    let photo = studio.shoot();
    let mut light = |degrees: f32| photo[studio.place(Vec3::X * degrees.to_radians().tan())].z;
    // The critical angle is 48.6 degrees.
    assert!([15.0, 30.0, 46.5].into_iter().all(|degrees| light(degrees) > 0.03));
    assert!([50.5, 60.0].into_iter().all(|degrees| light(degrees) == 0.0));
}

#[test]
#[ignore = "needs a graphics driver"]
fn under_water_things_fade_with_distance_and_darken_with_depth() {
    let mut studio = Studio::new(|_| {});
    let clarity = Vec3::new(4.0, 10.0, 20.0);
    studio.app.spawn(Water { look: WaterLook { clarity, ..glass().look }, ..glass() });
    for (depth, distance) in [(1.0, 2.0), (1.0, 10.0), (10.0, 2.0)] {
        let wall = Vec3::new(0.0, -depth, -distance - 0.5);
        let block = studio.block(Color::WHITE, wall, Vec3::ONE);
        studio.look(Vec3::NEG_Y * depth, wall);
        // The water begins at the near plane.
        let expected = (-(distance - 0.1 + 0.6 * depth) / clarity).exp();
        let seen = studio.shoot().middle();
        assert!(seen.abs_diff_eq(expected, 0.01), "{seen} for {expected}");
        studio.remove(block);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_half_submerged_lens_has_no_gap_at_the_waterline() {
    let mut studio = Studio::new(|app| _ = app.insert_resource(ClearColor(FUCHSIA.into())));
    studio.sun(Vec3::ONE, false);
    let is_bare = |pixel: Vec3| pixel == Vec3::new(1.0, 0.0, 1.0);
    let mut divided = 0;
    for water in [Water::pond(), Water::ocean(), Water::storm()] {
        let look = WaterLook { spray: 0.0, ..water.look.clone() };
        let body = studio.app.spawn(Water { look, ..water });
        for (turn, above) in (0..).zip([-0.04, -0.015, 0.0, 0.015, 0.04]) {
            studio.app.clock().set_seconds(f64::from(turn) * 1.7);
            studio.app.update();
            let eye =
                Vec3::Y * (studio.app.water(|water| water.height(Vec2::ZERO).unwrap()) + above);
            studio.look(eye, eye + Vec2::from_angle(turn as f32 * 1.3).extend(0.0).xzy());
            let photo = studio.shoot();
            // Going down a column, the background never shows again once the water has begun.
            let pairs = photo.iter().zip(&photo[PIXELS as usize..]);
            let gaps = pairs.filter(|(upper, lower)| !is_bare(**upper) && is_bare(**lower)).count();
            assert_eq!(gaps, 0, "{above} m over the water");
            divided += usize::from((0.1..0.9).contains(&photo.share(is_bare)));
        }
        studio.remove(body);
    }
    assert!(divided >= 6, "{divided}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn on_a_split_screen_one_player_dives_and_the_other_does_not() {
    let mut studio = Studio::new(|_| {});
    studio.app.spawn(Water::pond());
    studio.sun(Vec3::ONE, false);
    studio.bed(Color::WHITE, 2.0);
    studio.app.get_mut::<Camera>(studio.camera).is_active = false;
    let cameras = [(0, 2.0), (1, -0.7)].map(|(half, height): (u32, f32)| {
        let viewport = Viewport {
            physical_position: UVec2::Y * half * PIXELS / 2,
            physical_size: UVec2::new(PIXELS, PIXELS / 2),
            ..default()
        };
        studio.app.spawn((
            Camera3d::default(),
            Camera { viewport: Some(viewport), order: half as isize, ..default() },
            (Msaa::Off, Tonemapping::None, DebandDither::Disabled),
            RenderTarget::from(studio.target.clone()),
            Transform::from_xyz(0.0, height, 4.0).looking_at(Vec3::NEG_Y * 0.5, Vec3::Y),
        ))
    });
    let both = studio.shoot();
    for (half, both) in both.chunks(both.len() / 2).enumerate() {
        for (index, camera) in cameras.into_iter().enumerate() {
            studio.app.get_mut::<Camera>(camera).is_active = index == half;
        }
        let alone = studio.shoot();
        assert!(*both == alone[half * both.len()..][..both.len()], "half {half}");
        // The water has taken red from the white bed.
        assert!(both.last().is_some_and(|pixel| pixel.z > 0.1 && pixel.x < 0.7 * pixel.z));
    }
}

/// A driver may turn a NaN to zero, so black counts too: the ambient light reaches everything.
#[test]
#[ignore = "needs a graphics driver"]
fn no_pixel_is_nan_or_black_from_anywhere_in_any_light() {
    let mut studio = Studio::new(|app| {
        app.insert_resource(ClearColor::default()).insert_resource(GlobalAmbientLight::default());
    });
    let mut target = Image::new_target_texture(PIXELS, PIXELS, TextureFormat::Rg16Float, None);
    target.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let target = studio.app.add(target);
    studio.equip((Hdr, RenderTarget::from(target.clone())));
    studio.block(Color::WHITE, Vec3::new(0.0, 0.0, -5.0), Vec3::splat(2.0));
    let extreme = |clarity, roughness, amount| WaterLook {
        clarity: Vec3::splat(clarity),
        roughness,
        foam: amount,
        caustics: amount.min(1.0),
        ..default()
    };
    let waters = [
        Water::storm(),
        Water { sea: Some(Sea::wind(0.0)), look: extreme(1000.0, 0.0, 0.0), ..Water::ocean() },
        Water { sea: Some(Sea::peak(40.0, 1.0)), look: extreme(20.0, 1.0, 4.0), ..Water::ocean() },
    ];
    let views = [
        (Vec3::Y * 2000.0, Vec3::NEG_Y, Vec3::Y),
        (Vec3::Y * 0.3, Vec3::NEG_Z, Vec3::NEG_Z),
        (Vec3::ZERO, Vec3::NEG_Z, Vec3::NEG_Y),
        (Vec3::NEG_Y * 3.0, Vec3::Y, Vec3::Y),
        (Vec3::new(1e5, 4.0, 1e5), Vec3::new(1.0, -0.2, 0.0), Vec3::new(1.0, 0.2, 0.0)),
    ];
    for (index, water) in waters.into_iter().enumerate() {
        let body = studio.app.spawn(water);
        for (place, toward, to_sun) in views {
            let sun = studio.sun(to_sun, false);
            studio.app.update();
            let eye = place + Vec3::Y * studio.app.water(|water| water.height(place.xz()).unwrap());
            studio.look(eye, eye + toward);
            capture::settle(&mut studio.app);
            let picture = capture::shoot(&mut studio.app, &target);
            let pixels = picture.into_iter().map(bytemuck::cast::<_, [f16; 2]>);
            let bad =
                pixels.filter(|[red, green]| !(red.is_finite() && green.to_f32().is_normal()));
            assert_eq!(bad.count(), 0, "water {index} from {place}");
            studio.remove(sun);
        }
        studio.remove(body);
    }
}

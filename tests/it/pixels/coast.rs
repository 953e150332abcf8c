//! Surf, lakes, rivers and dry spaces as the GPU draws them.

use bevy::prelude::*;
use bevy_swell::prelude::*;

use super::{
    capture,
    ocean::{draw, ocean},
    studio::{Studio, glass},
};
use crate::{
    coast::{beach, inside_plus, plus, point},
    ocean::{rms, scatter},
    rig::Rig,
};

/// Asserts the ocean's tolerance within 15 m of cameras that look down around a point.
fn assert_drawn_as_queried(app: &mut App, camera: Entity, name: &str, around: Vec3) {
    let mut errors = Vec::new();
    for frame in 0..8 {
        app.clock().set_seconds(1.7 * f64::from(frame));
        let back = (Vec2::from_angle(frame as f32) * 7.0).extend(2.5 + 0.4 * frame as f32).xzy();
        let (water, points) = draw(
            app,
            camera,
            Transform::from_translation(around + back).looking_at(around, Vec3::Y),
        );
        let near =
            points.into_iter().flatten().filter(|point| point.distance(around + back) < 15.0);
        errors.extend(near.filter_map(|point| Some(point.y - water.height(point.xz())?)));
    }
    let (count, worst) =
        (errors.len(), errors.iter().fold(0.0, |worst, error| error.abs().max(worst)));
    let error = rms(errors);
    println!("{name}: {error} m RMS and {worst} m at worst, of {count} pixels");
    assert!(count > 50_000 && error < 0.015 && worst < 0.06, "{name}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_surf_is_drawn_where_it_is_queried() {
    let (mut app, camera) = ocean(
        default(),
        Water { bed: beach(0.04, Vec2::splat(900.0)), tide: 0.2, ..Water::ocean() },
    );
    for depth in [0.3, 1.8, 4.0, 12.0] {
        assert_drawn_as_queried(
            &mut app,
            camera,
            &format!("{depth} m deep"),
            Vec3::X * -depth / 0.04,
        );
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_lake_a_river_and_their_joints_are_drawn_where_they_are_queried() {
    let lake = Water {
        shape: WaterShape::circle(2500.0),
        depth: 20.0,
        sea: Some(Sea::wind(5.0)),
        ..default()
    };
    let (mut app, camera) = ocean(default(), lake);
    let course = [
        point(2560.0, 3.0, 30.0, 8.0, 1.0),
        point(2530.0, 1.0, 0.0, 7.0, 2.5),
        point(2500.0, 0.0, 0.0, 9.0, 1.5),
        point(2480.0, 0.0, 0.0, 12.0, 1.0),
    ];
    app.spawn(Water::river(WaterShape::river(course)));
    app.spawn((Water { shape: plus(), ..Water::pond() }, Transform::from_xyz(0.0, 30.0, 0.0)));
    *app.get_mut::<Transform>(camera) =
        Transform::from_xyz(2600.0, 50.0, 0.0).looking_at(Vec3::ZERO, Vec3::Y);
    capture::settle(&mut app);
    for (name, around) in [
        ("lake", vec3(900.0, 0.0, 70.0)),
        ("pond", vec3(6.0, 30.0, 0.0)),
        ("river", vec3(2530.0, 1.0, 0.0)),
        ("mouth", vec3(2498.0, 0.0, 0.0)),
    ] {
        assert_drawn_as_queried(&mut app, camera, name, around);
    }
}

/// Opaque red, whatever the light.
fn red(shape: WaterShape) -> Water {
    Water {
        shape,
        look: WaterLook { color: Srgba::RED.into(), lit: false, ..default() },
        ..Water::pond()
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_outline_is_drawn_whole_and_no_further_under_any_parent_at_any_size() {
    for scale in [vec3(0.04, 1.0, 0.03), vec3(-1.0, 1.0, 0.7), vec3(160.0, 1.0, 110.0)] {
        let mut studio = Studio::new(|_| {});
        let parent = Transform::from_xyz(30.0, 5.0, -9.0).with_rotation(Quat::from_rotation_y(0.5));
        let own = Transform::from_xyz(4.0, 1.0, 0.0).with_scale(scale);
        let holder = studio.app.spawn((parent, Visibility::default()));
        let mut water = red(plus());
        water.waves.iter_mut().for_each(|wave| wave.amplitude *= f64::from(scale.z.min(1.0)));
        studio.app.spawn((water, own, ChildOf(holder)));
        let centre = parent * own.translation;
        studio.equip(Projection::from(PerspectiveProjection { far: 1e5, ..default() }));
        studio.look(centre + Vec3::Y * 60.0 * scale.x.abs(), centre);
        let photo = studio.shoot();
        for at in scatter(2000, 33.0).into_iter().filter(|at| inside_plus(*at).abs() > 0.4) {
            let pixel = photo[studio.place(parent * (own * at.extend(0.0).xzy()))];
            assert_eq!(pixel.x > 0.5, inside_plus(at) > 0.0, "{at} at {scale}");
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_sea_is_not_drawn_in_a_dry_space_of_any_shape_that_reaches_it() {
    let mut studio = Studio::new(|_| {});
    studio.app.spawn(Water { waves: Vec::new(), ..red(WaterShape::Endless) });
    let dock = studio.app.spawn(Water::dry(plus(), 5.0, 1.0));
    studio.app.spawn((
        Water::dry(WaterShape::circle(3.0), 5.0, 1.0),
        Transform::from_xyz(12.0, 0.0, 12.0),
    ));
    studio.app.spawn((
        Water::dry(WaterShape::rectangle(6.0, 2.0), 5.0, 1.0),
        Transform::from_xyz(-12.0, 0.0, 12.0),
    ));
    studio.look(Vec3::Y * 50.0, Vec3::ZERO);
    for level in [0.0, -3.0] {
        studio.app.get_mut::<Transform>(dock).translation.y = level;
        let (photo, water) = (studio.shoot(), studio.app.water(|water| water.snapshot()));
        let is_clear = |at: &Vec2| {
            scatter(9, 0.7)
                .iter()
                .all(|it| water.height(at + it).is_some() == water.height(*at).is_some())
        };
        let points: Vec<_> = scatter(3000, 36.0).into_iter().filter(is_clear).collect();
        assert_eq!(water.height(Vec2::X * 8.0).is_none(), level == 0.0);
        for at in points {
            assert_eq!(
                photo[studio.place(at.extend(0.0).xzy())].x > 0.5,
                water.height(at).is_some(),
                "{at}"
            );
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_view_is_veiled_by_the_water_that_a_query_puts_the_camera_in() {
    let mut studio = Studio::new(|_| {});
    let tinted = |clarity: Vec3, shape| Water {
        shape,
        look: WaterLook { clarity, caustics: 0.0, ..glass().look },
        ..glass()
    };
    let (murky, clear) = (0.3, 1000.0);
    studio.app.spawn(tinted(vec3(murky, murky, clear), WaterShape::Endless));
    studio.app.spawn((
        Water::dry(WaterShape::circle(10.0), 10.0, 0.0),
        Transform::from_xyz(0.0, -5.0, 0.0),
    ));
    studio.app.spawn((
        tinted(vec3(murky, clear, murky), WaterShape::circle(10.0)),
        Transform::from_xyz(50.0, 20.0, 0.0),
    ));
    let course = [point(-60.0, 32.0, 0.0, 9.0, 1.0), point(-40.0, 30.0, 0.0, 9.0, 1.0)]
        .map(|it| RiverPoint { depth: 4.0, ..it });
    studio.app.spawn(tinted(vec3(clear, murky, murky), WaterShape::river(course)));
    for (eye, expected) in [
        (vec3(0.0, -8.0, 0.0), Vec3::ONE),
        (vec3(20.0, -8.0, 0.0), Vec3::Z),
        (vec3(50.0, 16.0, 0.0), Vec3::Y),
        (vec3(50.0, -8.0, 0.0), Vec3::Z),
        (vec3(-50.0, 29.0, 0.0), Vec3::X),
        (vec3(-50.0, 29.0, 8.0), Vec3::ONE),
    ] {
        let card = studio.block(Color::WHITE, eye - Vec3::Z * 2.0, vec3(1.0, 1.0, 0.1));
        studio.look(eye, eye - Vec3::Z);
        let seen = studio.shoot().middle();
        assert!(seen.distance(expected) < 0.1, "{seen} from {eye}");
        studio.remove(card);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn modifiers_are_drawn_where_they_are_queried() {
    let (mut app, camera) = ocean(default(), Water::ocean());
    let modifiers = [
        WaterModifier::whirlpool(12.0, 2.0),
        WaterModifier::mound(6.0, 1.0),
        WaterModifier::calm(8.0),
    ];
    for (modifier, x) in modifiers.into_iter().zip([0.0, 100.0, 200.0]) {
        app.spawn((
            WaterModifier { blend_time: 0.0, ..modifier },
            Transform::from_xyz(x, 0.0, 0.0),
        ));
        assert_drawn_as_queried(&mut app, camera, &format!("the modifier at {x}"), Vec3::X * x);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn from_3_km_up_the_surf_on_a_straight_beach_is_a_straight_line() {
    let mut studio = Studio::new(|app| _ = app.insert_resource(bevy_swell::WaterDebugView::Foam));
    let inland = Vec2::from_angle(0.3);
    studio
        .app
        .spawn(Water { sea: Some(Sea { direction: inland, ..Sea::wind(8.0) }), ..Water::ocean() });
    let beach = studio.block(Color::BLACK, Vec3::Y * -50.0, vec3(5000.0, 100.0, 5000.0));
    let tilt = Quat::from_rotation_y(-0.3) * Quat::from_rotation_z(1.0 / 30.0);
    studio
        .app
        .world_mut()
        .entity_mut(beach)
        .insert(Seabed)
        .get_mut::<Transform>()
        .unwrap()
        .rotate(tilt);
    studio.equip(Projection::from(PerspectiveProjection { far: 1e4, ..default() }));
    studio.look(Vec3::Y * 3000.0, Vec3::ZERO);
    let photo = studio.shoot();
    // The middle of the foam in each row, in pixels.
    let middles = photo.chunks(super::capture::PIXELS as usize).map(|row| {
        let foam =
            || row.iter().zip(0_u16..).map(|(pixel, x)| ((pixel.x - 0.05).max(0.0), f32::from(x)));
        foam().map(|(foam, x)| foam * x).sum::<f32>() / foam().map(|(foam, _)| foam).sum::<f32>()
    });
    let middles: Vec<_> = middles.collect();
    let bends = rms(middles.array_windows::<9>().map(|it| it[4] - it[0].midpoint(it[8])));
    println!("the line wanders by {bends} pixels");
    assert!(bends < 0.4);
}

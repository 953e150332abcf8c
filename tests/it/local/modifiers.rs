//! [`WaterModifier`], as queries see it.

use bevy::{ecs::resource::IsResource, math::DVec2};
use bevy_swell::Vortex;
use proptest::prelude::*;

use super::*;
use crate::coast::{beach, plus, point};

fn modified(water: Water, modifier: impl Bundle) -> (App, Entity) {
    let mut app = rig::server();
    app.spawn(water);
    let modifier = app.spawn(modifier);
    app.update();
    (app, modifier)
}

#[test]
fn a_harbour_is_calm_inside_untouched_outside_and_has_no_step() {
    let shore = Water { bed: beach(0.02, Vec2::splat(900.0)), tide: 6.0, ..Water::storm() };
    let placed =
        Water { waves: vec![Wave { amplitude: 1.0, wavelength: 30.0, ..default() }], ..flat() };
    for water in [Water::storm(), shore, placed] {
        let (mut open, _) = with(water.clone());
        let (mut app, _) = modified(water, WaterModifier::calm(60.0));
        let inside = |app: &mut App| {
            rms(scatter(200, 50.0).iter().map(|at| sample(app, at.x, at.y).velocity.y))
        };
        assert!((inside(&mut app) / inside(&mut open) - 0.05).abs() < 0.01);
        assert_eq!(height(&mut app, 0.0, 75.0), height(&mut open, 0.0, 75.0));
        let mouth: Vec<_> =
            (0..1000).map(|i| height(&mut app, 0.0, 30.0 + 0.05 * i as f32)).collect();
        assert!(mouth.array_windows().all(|[a, b]| (a - b).abs() < 0.06));
    }
}

#[test]
fn a_whirlpool_has_a_funnel_and_turns_anticlockwise_around_it() {
    let (mut app, _) = modified(
        flat(),
        (WaterModifier::whirlpool(20.0, 3.0), Transform::from_xyz(100.0, 0.0, 0.0)),
    );
    assert!((height(&mut app, 100.0, 0.0) + 3.0).abs() < 1e-4);
    let WaterSample { height: y, velocity, normal, .. } = sample(&mut app, 105.0, 0.0);
    assert!((y + 1.5).abs() < 1e-4 && velocity.x < 0.0 && velocity.z < 0.0);
    // The slope supplies the pull that keeps the water on its circle, and the water keeps to the surface.
    assert!((velocity.z.powi(2) / 5.0 + 9.81 * normal.x / normal.y).abs() < 0.02);
    assert!(velocity.dot(normal).abs() < 1e-3);
}

#[test]
fn currents_turn_with_their_transform_and_overlapping_modifiers_add_up() {
    let turned = Transform::from_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    let (mut app, _) = modified(flat(), (WaterModifier::current(9.0, Vec2::X * 2.0), turned));
    app.spawn(WaterModifier::foam(9.0));
    (0..2).for_each(|_| _ = app.spawn(WaterModifier::mound(9.0, 0.5)));
    app.updates(40);
    let (middle, outside) = (sample(&mut app, 0.0, 0.0), sample(&mut app, 9.1, 0.0));
    assert!(middle.velocity.distance(Vec3::NEG_Z * 2.0) < 1e-4);
    assert_eq!((middle.height, middle.breaking), (1.0, 0.8));
    assert_eq!((outside.height, outside.breaking, outside.velocity), (0.0, 0.0, Vec3::ZERO));
}

#[test]
fn it_eases_in_and_out_and_leaves_nothing_behind() {
    let (mut app, _) = with(flat());
    let count = |app: &mut App| app.with::<Query<(), Without<IsResource>>, _>(|all| all.count());
    let entities = count(&mut app);
    let mound = app.spawn(WaterModifier::mound(9.0, 1.0));
    let mut heights = vec![0.0];
    let mut run = |app: &mut App| {
        heights.extend((0..40).map(|_| (app.update(), height(app, 0.0, 0.0)).1));
        height(app, 0.0, 0.0)
    };
    assert_eq!(run(&mut app), 1.0);
    app.get_mut::<WaterModifier>(mound).height = 0.5;
    assert_eq!(run(&mut app), 0.5);
    app.world_mut().despawn(mound);
    assert_eq!(run(&mut app), 0.0);
    assert!(heights.array_windows().all(|[a, b]| (a - b).abs() < 0.07));
    // It is remembered for a second more.
    app.updates(60);
    assert_eq!(count(&mut app), entities);
}

#[test]
fn a_moving_mound_lifts_the_water_ahead_of_it_and_follows_its_parent() {
    let (mut app, _) = with(flat());
    let whale = app.spawn(Transform::default());
    app.spawn((WaterModifier::mound(8.0, 1.0), ChildOf(whale)));
    app.add_systems(FixedUpdate, move |mut transforms: Query<&mut Transform>, time: Res<Time>| {
        transforms.get_mut(whale).unwrap().translation.x += 3.0 * time.delta_secs();
    })
    .updates(120);
    let x = app.get_mut::<Transform>(whale).translation.x;
    assert!((height(&mut app, x, 0.0) - 1.0).abs() < 1e-4);
    // Half way down, a smoothstep's slope is 1.5 heights in a radius.
    assert!((sample(&mut app, x + 4.0, 0.0).velocity.y - 3.0 * 1.5 / 8.0).abs() < 0.02);
}

#[test]
fn it_acts_on_the_water_at_its_level_or_on_the_body_that_it_belongs_to() {
    let (mut app, sea) = with(flat());
    let pond = Water { shape: WaterShape::circle(20.0), depth: 2.0, ..default() };
    let tank = app.spawn((pond, Transform::from_xyz(0.0, 30.0, 0.0)));
    let course = [point(-50.0, 11.0, 0.0, 20.0, 0.1), point(50.0, 11.0, 0.0, 20.0, 0.1)];
    let river = app.spawn(Water { shape: WaterShape::river(course), ..default() });
    app.spawn((WaterModifier::mound(5.0, 1.0), Transform::from_xyz(0.0, 28.0, 0.0)));
    app.spawn((WaterModifier::mound(5.0, 0.5), Transform::from_xyz(0.0, 10.0, 0.0)));
    app.spawn((WaterModifier::mound(5.0, -2.0), Transform::from_xyz(0.0, 30.0, 0.0), ChildOf(sea)));
    app.updates(40);
    let heights = app
        .water(|water| [sea, river, tank].map(|body| water.only(body).height(Vec2::ZERO).unwrap()));
    assert!(Vec3::from(heights).distance(vec3(-2.0, 11.5, 31.0)) < 0.02, "{heights:?}");
}

#[test]
fn moving_the_origin_with_it_changes_nothing() {
    let [still, shifted] = [0.0, 4096.0].map(|shift| {
        let (mut app, modifier) = modified(Water::ocean(), WaterModifier::whirlpool(20.0, 3.0));
        app.updates(5);
        app.insert_resource(WaterOrigin(DVec2::X * f64::from(shift)));
        app.get_mut::<Transform>(modifier).translation.x -= shift;
        app.update();
        sample(&mut app, 4.0 - shift, 2.0)
    });
    assert!(
        (still.height - shifted.height).abs() < 1e-3
            && still.velocity.distance(shifted.velocity) < 0.01
    );
}

#[test]
fn a_bad_edit_is_reported_once_by_name_and_the_last_good_one_stays() {
    let edits: [(fn(&mut WaterModifier), &str); 4] = [
        (|it| it.height = f32::NAN, "`height` is NaN"),
        (|it| it.feather = 0.0, "`feather` is 0"),
        (|it| it.shape = WaterShape::Endless, "`shape` is endless"),
        (|it| it.vortex.swirl = 1e9, "`vortex.swirl`"),
    ];
    for (edit, cause) in edits {
        let (mut app, mound) = modified(flat(), WaterModifier::mound(9.0, 1.0));
        edit(&mut app.get_mut::<WaterModifier>(mound));
        app.updates(2);
        let errors = app.messages::<WaterError>();
        assert!(errors.len() == 1 && errors[0].cause.to_string().contains(cause), "{errors:?}");
        assert_eq!(height(&mut app, 0.0, 0.0), 1.0);
    }
}

proptest! {
    #![proptest_config(rig::seeded(24))]

    #[test]
    fn normals_and_rays_agree_with_heights(
        kind in 0..3_usize,
        (waves, rise, depth) in (0.0..2.0_f32, -3.0..3.0_f32, 0.0..4.0_f32),
        (feather, turn, stretch) in (4.0..15.0_f32, 0.0..6.3_f32, 0.6..2.0_f32),
    ) {
        let modifier = WaterModifier {
            shape: [WaterShape::circle(15.0), WaterShape::rectangle(30.0, 20.0), plus()][kind].clone(),
            feather,
            waves,
            height: rise,
            vortex: Vortex { depth, core_radius: 4.0, ..default() },
            ..default()
        };
        let transform = Transform::from_rotation(Quat::from_rotation_y(turn)).with_scale(vec3(stretch, 1.0, 1.0));
        let swell = Wave { amplitude: 0.5, wavelength: 25.0, steepness: 0.0, ..default() };
        let (mut app, _) = modified(Water { waves: vec![swell], ..flat() }, (modifier, transform));
        scatter(20, 30.0).into_iter().skip(1).for_each(|at| assert_consistent(&mut app, at));
    }
}

//! [`WaveLayer`], as queries see it.

use bevy::math::DVec2;

use super::*;

/// A lone crest that runs along `x` at 10 m/s.
#[derive(Component, Clone)]
struct Crest(f64);

impl WaveLayer for Crest {
    fn height(&self, position: DVec2, seconds: f64) -> f64 {
        self.0 * (-((position.x - 10.0 * seconds) / 8.0).powi(2)).exp()
    }

    fn amplitude(&self) -> f64 {
        self.0
    }

    fn wavelength(&self) -> f64 {
        30.0
    }

    fn flow(&self, position: DVec2, seconds: f64) -> DVec2 {
        DVec2::X * self.height(position, seconds)
    }
}

fn with_crest(water: Water) -> (App, Entity) {
    let mut app = rig::server();
    let body = app.add_plugins(WaveLayerPlugin::<Crest>::default()).spawn(water);
    let crest = app.spawn((Crest(4.0), ChildOf(body)));
    app.update();
    (app, crest)
}

#[test]
fn it_adds_to_the_sea_at_any_time_until_it_is_removed() {
    let ((mut plain, _), (mut app, crest)) = (with(Water::ocean()), with_crest(Water::ocean()));
    let ahead = |app: &mut App| app.water(|water| water.at(5.0).height(Vec2::X * 50.0).unwrap());
    assert!((ahead(&mut app) - ahead(&mut plain) - 4.0).abs() < 1e-4);
    app.world_mut().despawn(crest);
    app.update();
    assert_eq!(ahead(&mut app), ahead(&mut plain));
}

#[test]
fn it_has_normals_velocities_and_stops_rays() {
    let (mut app, _) = with_crest(flat());
    scatter(20, 30.0).into_iter().for_each(|at| assert_consistent(&mut app, at));
    let WaterSample { height, velocity, normal, .. } = sample(&mut app, 6.0, 0.0);
    assert!(velocity.distance(vec3(height, 10.0 * normal.x / normal.y, 0.0)) < 0.02, "{velocity}");
    let level = Ray3d::new(vec3(500.0, 3.9, 0.0), Dir3::NEG_X);
    assert!(app.water(|water| water.cast_ray(level, 1000.0)).unwrap().point.x.abs() < 1.4);
}

#[test]
fn a_bad_amplitude_is_reported_once_and_the_last_good_wave_stays() {
    let (mut app, crest) = with_crest(flat());
    app.clock().pause();
    app.get_mut::<Crest>(crest).0 = f64::NAN;
    app.updates(2);
    let errors = app.messages::<WaterError>();
    assert!(
        errors.len() == 1 && errors[0].cause.to_string().contains("Crest.amplitude()"),
        "{errors:?}"
    );
    assert_eq!(height(&mut app, 0.0, 0.0), 4.0);
}

//! Time on the wall, and time on all threads.

use std::{
    iter::Sum,
    ops::{Add, Div, Sub},
    time::Instant,
};

use cpu_time::{ProcessTime, ThreadTime};

/// Milliseconds. Work that is moved to another core leaves `wall`, and stays in `cpu`.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
}

pub struct Stopwatch(Instant, ProcessTime);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now(), ProcessTime::now())
    }

    pub fn read(&self) -> Cost {
        let wall = self.0.elapsed().as_secs_f64() * 1e3;
        Cost { wall, cpu: self.1.elapsed().as_secs_f64() * 1e3 }
    }
}

/// What the other threads do while this one waits.
pub fn while_waiting(wait: impl FnOnce()) -> Cost {
    let (all, own) = (Stopwatch::start(), ThreadTime::now());
    wait();
    Cost { wall: 0.0, cpu: all.read().cpu - own.elapsed().as_secs_f64() * 1e3 }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { wall: self.wall + other.wall, cpu: self.cpu + other.cpu }
    }
}

impl Sub for Cost {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { wall: self.wall - other.wall, cpu: self.cpu - other.cpu }
    }
}

impl Div<f64> for Cost {
    type Output = Self;

    fn div(self, count: f64) -> Self {
        Self { wall: self.wall / count, cpu: self.cpu / count }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Add::add)
    }
}

pub fn mean(costs: &[Cost]) -> Cost {
    costs.iter().copied().sum::<Cost>() / costs.len() as f64
}

/// The one that this share of them take less time than, on the wall.
pub fn quantile(costs: &[Cost], share: f64) -> Cost {
    let mut sorted = costs.to_vec();
    sorted.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    sorted[((costs.len() as f64 * share) as usize).min(costs.len() - 1)]
}

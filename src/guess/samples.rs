//! Fair samples, and the middle of many measurements.

/// Up to `count` items, each at most once, picked evenly by weight. Each comes with the weight that it stands for.
pub fn sample<T>(items: Vec<(T, f64)>, count: usize) -> Vec<(T, f64)> {
    let share = items.iter().map(|item| item.1).sum::<f64>() / count as f64;
    if items.len() <= count {
        return items;
    }
    let mut owed = share / 2.0;
    let due = |(item, weight): (T, f64)| {
        owed += weight;
        let picked = owed >= share;
        if picked {
            owed %= share;
        }
        picked.then_some((item, weight.max(share)))
    };
    items.into_iter().filter_map(due).collect()
}

/// Values with their weights, in rising order.
pub struct Histogram(Vec<(f64, f64)>);

impl FromIterator<(f64, f64)> for Histogram {
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries.into_iter().filter(|entry| entry.1 > 0.0));
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(entries)
    }
}

impl Histogram {
    pub fn total(&self) -> f64 {
        self.0.iter().map(|entry| entry.1).sum()
    }

    /// The value that this share of the weight lies below.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let mut left = self.total() * share;
        let reached = |entry: &&(f64, f64)| {
            left -= entry.1;
            left <= 0.0
        };
        self.0.iter().find(reached).map(|entry| entry.0)
    }

    /// The heaviest run of values. `end` gives the value at which a run from another must end.
    pub fn peak(&self, end: impl Fn(f64) -> f64) -> Self {
        let (mut best, mut heaviest) = (0..0, 0.0);
        let (mut first, mut weight) = (0, 0.0);
        for (last, entry) in self.0.iter().enumerate() {
            weight += entry.1;
            while first < last && end(self.0[first].0) < entry.0 {
                weight -= self.0[first].1;
                first += 1;
            }
            if weight > heaviest {
                best = first..last + 1;
                heaviest = weight;
            }
        }
        Self(self.0[best].to_vec())
    }
}

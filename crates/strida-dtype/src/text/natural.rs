//! Just enough big-integer arithmetic to generate the digits of any float.

use core::cmp::Ordering;

/// An unsigned integer, least significant limb first. Limbs from `len` on are zero.
#[derive(Clone)]
pub(super) struct Natural<const LIMBS: usize> {
    limbs: [u64; LIMBS],
    len: usize,
}

impl<const LIMBS: usize> Natural<LIMBS> {
    /// `value` times two to the power `shift`.
    pub(super) fn shifted(value: u128, shift: u32) -> Self {
        let (index, within) = (shift as usize / 64, shift % 64);
        let mut limbs = [0; LIMBS];
        limbs[index] = (value << within) as u64;
        limbs[index + 1] = (value << within >> 64) as u64;
        limbs[index + 2] = value.unbounded_shr(128 - within) as u64;
        let mut natural = Self { limbs, len: index + 3 };
        natural.trim();
        natural
    }

    fn trim(&mut self) {
        self.len = self.limbs[..self.len].iter().rposition(|&limb| limb != 0).map_or(0, |i| i + 1);
    }

    fn push(&mut self, carry: u64) {
        if carry != 0 {
            self.limbs[self.len] = carry;
            self.len += 1;
        }
    }

    pub(super) fn is_zero(&self) -> bool {
        self.len == 0
    }

    pub(super) fn multiply(&mut self, factor: u64) {
        let mut carry = 0;
        for limb in &mut self.limbs[..self.len] {
            (*limb, carry) = limb.carrying_mul(factor, carry);
        }
        self.push(carry);
    }

    pub(super) fn multiply_by_power_of_ten(&mut self, power: u32) {
        (0..power / 19).for_each(|_| self.multiply(10_u64.pow(19)));
        self.multiply(10_u64.pow(power % 19));
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        let mut sum = Self { limbs: self.limbs, len: self.len.max(other.len) };
        let mut carry = false;
        for (limb, &addend) in sum.limbs[..sum.len].iter_mut().zip(&other.limbs) {
            (*limb, carry) = limb.carrying_add(addend, carry);
        }
        sum.push(carry.into());
        sum
    }

    /// Leaves the remainder in `self`, and returns the quotient, which must be below ten.
    pub(super) fn take_digit(&mut self, divisor: &Self) -> u8 {
        let mut digit = 0;
        while self.compare(divisor).is_ge() {
            let mut borrow = false;
            for (limb, &subtrahend) in self.limbs[..self.len].iter_mut().zip(&divisor.limbs) {
                (*limb, borrow) = limb.borrowing_sub(subtrahend, borrow);
            }
            self.trim();
            digit += 1;
        }
        digit
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let (a, b) = (&self.limbs[..self.len], &other.limbs[..other.len]);
        a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
    }
}

export const landingMethods = {};

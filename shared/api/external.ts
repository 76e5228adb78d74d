export const externalMethods = {};

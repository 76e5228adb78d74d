import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import { readSmallFile } from '../../config/text-file.ts';
import { nearestRepository } from '../../workspace/git/checkout.ts';

const MAX_BYTES = 4 * 1024 * 1024;

/** Whether the person has a program on their `PATH`. */
export type HasProgram = (name: string) => boolean;

/** The files of a project as a proposal reads them. One that cannot be read suggests nothing. */
export class ProjectFiles {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  has(name: string): boolean {
    return existsSync(join(this.folder, name));
  }

  text(name: string): string {
    try {
      return new TextDecoder().decode(readSmallFile(join(this.folder, name), MAX_BYTES));
    } catch (error) {
      return rethrowBug(error) ?? '';
    }
  }

  /** The folders directly in this one, without hidden ones and installed packages. */
  below(): ProjectFiles[] {
    try {
      return readdirSync(this.folder, { withFileTypes: true })
        .filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
        .map(({ name }) => new ProjectFiles(join(this.folder, name)));
    } catch (error) {
      return rethrowBug(error) ?? [];
    }
  }

  /** This folder and those above it in its repository, where a workspace keeps its lock file. */
  upwards(): ProjectFiles[] {
    const top = nearestRepository(this.folder) ?? this.folder;
    return top === this.folder ? [this] : [this, ...new ProjectFiles(dirname(this.folder)).upwards()];
  }
}

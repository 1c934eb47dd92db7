// Finding and running programs.
import { spawn } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

export const IS_WINDOWS = process.platform === "win32";

const OUTPUT_KEPT = 4000;

/** Not the workspace: Python and Windows both look for code in the working directory. */
export const NEUTRAL_FOLDER = __dirname;

export function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

export function programIn(folder: string, name: string): string {
  return path.join(folder, IS_WINDOWS && !path.extname(name) ? `${name}.exe` : name);
}

export function environmentProgram(prefix: string, name: string): string {
  return programIn(path.join(prefix, IS_WINDOWS ? "Scripts" : "bin"), name);
}

/** Relative entries of PATH are skipped, since they would stand for the workspace. */
export function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
  return folders.map((folder) => programIn(folder, name)).find(isExecutable);
}

export function expandHome(file: string): string {
  return file.replace(/^~(?=$|[\\/])/, () => os.homedir());
}

export interface RunOptions {
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
}

/** Resolves if the program succeeds; otherwise the error holds the last line that it printed. */
export function run(command: string, args: string[], { signal, onOutput }: RunOptions = {}): Promise<void> {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { cwd: NEUTRAL_FOLDER, signal, stdio: ["ignore", "pipe", "pipe"] });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        output = (output + text).slice(-OUTPUT_KEPT);
        onOutput?.(text);
      });
    }
    child.on("error", reject);
    child.on("close", (code, killedBy) => {
      const lastLine = output.trim().split(/\r?\n/).at(-1);
      return code === 0 ? resolve() : reject(new Error(lastLine || `it ended with ${code ?? killedBy}`));
    });
  });
}

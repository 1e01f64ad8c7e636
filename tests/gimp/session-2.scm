(define (drawables . items)
  (car items))

(define (listed result)
  (vector->list (cadr result)))

(define (open-file path)
  (car (gimp-file-load RUN-NONINTERACTIVE path path)))

(define (write-tiff image path)
  (let ((uri (string-append "file://" path)))
    (file-tiff-save2 RUN-NONINTERACTIVE image (car (layers image)) uri uri 0 TRUE)))

(define (new-group image)
  (car (gimp-layer-group-new image)))

(define gimp-drawable-get-offsets gimp-drawable-offsets)
(define gimp-get-images gimp-image-list)

(define (denoise-nothing image)
  (plug-in-sparse-denoise RUN-NONINTERACTIVE image -1 "fast" 1 ""))
